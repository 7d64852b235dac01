#include "jobs/seat.hpp"

#include <chrono>
#include <cstring>

#include "kernels/dynamics.hpp"
#include "kernels/motion.hpp"

namespace yoke::solvate {
namespace {

template <class Head>
Head head_of(const std::vector<double>& reply, const kernels::Shape& shape) {
  if (reply.size() != kernels::Reply<Head>::size_for(shape)) throw TaskFailed("a device's reply has the wrong size");
  Head head;
  std::memcpy(static_cast<void*>(&head), reply.data(), sizeof(head));
  return head;
}

void add_tally(kernels::Tally& sum, const kernels::Tally& part) {
  for (std::size_t term = 0; term < term_count; ++term) sum.energy.terms[term] += part.energy.terms[term];
  sum.kinetic += part.kinetic;
}

}  // namespace

Seat::Seat(const Study& study, const Device& device, ResidentTables tables, const Coordinates& droplet)
    : study_(study),
      stream_(device.stream()),
      tables_(std::move(tables)),
      positions_(device.upload(laid_out(study.tables.shape, droplet))) {
  if (study.settings.split) flight_ = device.allocate<double>(kernels::Flight::size_for(study.tables.shape));
}

void Seat::run(Leg& leg, const std::atomic<bool>& stop) const {
  study_.settings.split ? run_split(leg, stop) : run_whole(leg, stop);
}

/// The device decides on each move, so all are submitted at once and the host wakes only at the end.
void Seat::run_whole(Leg& leg, const std::atomic<bool>& stop) const {
  const kernels::Shape& shape = study_.tables.shape;
  std::vector<Future<std::vector<double>>> replies;
  for (const kernels::Move& move : leg.moves) {
    replies.push_back(stream_.submit(kernels::move_kernel, shape, tables_.numbers, tables_.members, move, positions_));
  }
  Future<std::vector<double>> droplet = stream_.download(positions_);
  while (!droplet.wait_for(std::chrono::milliseconds(100))) {
    if (!stop) continue;
    for (const Event& reply : replies) reply.cancel();
  }
  for (Future<std::vector<double>>& future : replies) {
    const std::vector<double> reply = future.get();
    leg.samples.push_back({head_of<kernels::Outcome>(reply, shape),
                           points_in(shape.in_vacuum(), &reply[kernels::Reply<kernels::Outcome>::head_size])});
  }
  leg.droplet = points_in(shape, droplet.get().data());
}

/// The host moves the solute, and works out its own forces while the device works out those of the water.
void Seat::run_split(Leg& leg, const std::atomic<bool>& stop) const {
  const kernels::Shape& shape = study_.tables.shape;
  const kernels::Model vacuum = study_.tables.in_vacuum();
  std::vector<std::byte> scratch(kernels::Dynamics::scratch_bytes(vacuum.shape));
  const kernels::Dynamics host(kernels::simd_code(), vacuum, scratch.data());
  const kernels::Flight& flight = host.own_flight();
  std::vector<double> solute = laid_out(vacuum.shape, leg.droplet);

  const auto step = [&](const kernels::Move& move, std::uint32_t evaluation) {
    if (stop) throw Cancelled("the run has ended");
    const double* positions = flight.positions(evaluation);
    auto from_water = stream_.submit(kernels::step_kernel, shape, tables_.numbers, tables_.members, move, evaluation,
                                     std::vector(positions, positions + solute.size()), positions_, flight_);
    kernels::Tally tally;
    host.add_solute_forces(positions, kernels::is_end(move, evaluation) ? &tally : nullptr);
    const std::vector<double> reply = from_water.get();
    add_tally(tally, head_of<kernels::Tally>(reply, shape));
    for (std::size_t index = 0; index < solute.size(); ++index) {
      host.forces()[index] += reply[kernels::Reply<kernels::Tally>::head_size + index];
    }
    host.leap(move, flight, evaluation, &tally);
    return tally;
  };

  for (const kernels::Move& move : leg.moves) {
    host.take_off(move, solute.data(), flight);
    const kernels::Tally start = step(move, 0);
    for (std::uint32_t evaluation = 1; evaluation < move.steps; ++evaluation) step(move, evaluation);
    const kernels::Outcome outcome = kernels::verdict_on(move, start, step(move, move.steps));
    if (outcome.is_accepted != 0) {
      std::copy_n(flight.positions(move.steps), solute.size(), solute.begin());
      stream_.copy(flight_.slice(move.steps % 2 * shape.size(), shape.size()), positions_);
    }
    leg.samples.push_back({outcome, points_in(vacuum.shape, solute.data())});
  }
  leg.droplet = points_in(shape, stream_.download(positions_).get().data());
}

}  // namespace yoke::solvate
