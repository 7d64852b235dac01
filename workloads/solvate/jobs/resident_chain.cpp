#include "jobs/resident_chain.hpp"

#include <cstring>

#include "kernels/dynamics.hpp"
#include "kernels/hybrid_monte_carlo.hpp"

namespace yoke::solvate {
namespace {

/// Copies the `Head` out of a kernel's `Reply`, after checking the reply's size.
template <class Head>
Head head_of(const std::vector<double>& reply, const kernels::SystemShape& shape) {
  if (reply.size() != kernels::Reply<Head>::size_for(shape)) throw TaskFailed("a device's reply has the wrong size");
  Head head;
  std::memcpy(static_cast<void*>(&head), reply.data(), sizeof(head));
  return head;
}

void add_energies(kernels::Energies& sum, const kernels::Energies& part) {
  for (std::size_t term = 0; term < term_count; ++term) sum.energy.terms[term] += part.energy.terms[term];
  sum.kinetic += part.kinetic;
}

}  // namespace

ResidentChain::ResidentChain(const System& system, const Device& device, ResidentTables tables,
                             const Coordinates& droplet)
    : system_(system),
      stream_(device.stream()),
      tables_(std::move(tables)),
      positions_(device.upload(to_soa(system.tables.shape, droplet))) {
  if (system.settings.split)
    trajectory_ = device.allocate<double>(kernels::TrajectoryState::size_for(system.tables.shape));
}

void ResidentChain::run(Segment& segment, const Control& control) const {
  system_.settings.split ? run_split(segment, control) : run_whole(segment, control);
}

/// Runs each move as one task. The device does the Metropolis test, so all moves are submitted at once.
void ResidentChain::run_whole(Segment& segment, const Control& control) const {
  const kernels::SystemShape& shape = system_.tables.shape;
  const auto take_reply = [&](const std::vector<double>& reply) {
    segment.samples.push_back({head_of<kernels::MoveResult>(reply, shape),
                               from_soa(shape.in_vacuum(), &reply[kernels::Reply<kernels::MoveResult>::head_size])});
  };
  Pipeline tasks({.control = control});
  for (const kernels::Move& move : segment.moves)
    tasks.add(stream_.submit(kernels::move_kernel, shape, tables_.parameters, tables_.term_atoms, move, positions_),
              take_reply);
  tasks.add(stream_.download(positions_),
            [&](const std::vector<double>& droplet) { segment.droplet = from_soa(shape, droplet.data()); });
  tasks.drain();
}

/// Runs each step as one task. The host moves the solute and computes its internal forces, while the device computes
/// the forces that involve water.
void ResidentChain::run_split(Segment& segment, const Control& control) const {
  const kernels::SystemShape& shape = system_.tables.shape;
  const kernels::ForceFieldView vacuum = system_.tables.in_vacuum();
  std::vector<std::byte> scratch(kernels::Dynamics::scratch_bytes(vacuum.shape));
  const kernels::Dynamics host(kernels::simd_code(), vacuum, scratch.data());
  const kernels::TrajectoryState& trajectory = host.own_trajectory();
  std::vector<double> solute = to_soa(vacuum.shape, segment.droplet);

  const auto step = [&](const kernels::Move& move, std::uint32_t evaluation) {
    const double* positions = trajectory.positions(evaluation);
    auto from_water =
        stream_.submit(kernels::step_kernel, shape, tables_.parameters, tables_.term_atoms, move, evaluation,
                       std::vector(positions, positions + solute.size()), positions_, trajectory_);
    kernels::Energies energies;
    host.add_solute_forces(positions, kernels::is_first_or_last(move, evaluation) ? &energies : nullptr);
    control.wait_any({static_cast<const Event*>(&from_water), 1});
    const std::vector<double> reply = from_water.get();
    add_energies(energies, head_of<kernels::Energies>(reply, shape));
    for (std::size_t index = 0; index < solute.size(); ++index) {
      host.forces()[index] += reply[kernels::Reply<kernels::Energies>::head_size + index];
    }
    host.kick_and_drift(move, trajectory, evaluation, &energies);
    return energies;
  };

  for (const kernels::Move& move : segment.moves) {
    host.begin_trajectory(move, solute.data(), trajectory);
    const kernels::Energies start = step(move, 0);
    for (std::uint32_t evaluation = 1; evaluation < move.steps; ++evaluation) step(move, evaluation);
    const kernels::Energies end = step(move, move.steps);
    const kernels::MoveResult move_result =
        kernels::metropolis_test(move, start, end, host.ends_in_cell(move, trajectory));
    if (move_result.is_accepted != 0) {
      std::copy_n(trajectory.positions(move.steps), solute.size(), solute.begin());
      stream_.copy(trajectory_.slice(move.steps % 2 * shape.size(), shape.size()), positions_);
    }
    segment.samples.push_back({move_result, from_soa(vacuum.shape, solute.data())});
  }
  segment.droplet = from_soa(shape, stream_.download(positions_).get().data());
}

}  // namespace yoke::solvate
