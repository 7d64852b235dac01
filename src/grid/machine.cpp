#include "yoke/grid/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "core/affinity.hpp"
#include "core/failure.hpp"
#include "grid/context.hpp"
#include "grid/team_device.hpp"
#include "open/open.hpp"
#include "open/rank_devices.hpp"
#include "text/numbers.hpp"
#include "yoke/grid/array.hpp"

namespace yoke::grid {
namespace {

using detail::GridContext;
using GatherScope = wire::MpiWorld::GatherScope;

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<double> rank_weights_of_environment() {
  std::string list = environment("YOKE_RANK_WEIGHTS");
  std::ranges::replace(list, ',', ' ');
  std::vector<double> weights;
  for (const std::string& word : words_of(list)) {
    const std::optional<double> weight = parse_number<double>(word);
    if (!weight) throw InvalidArgument(fmt::format("YOKE_RANK_WEIGHTS: '{}' is not a number", word));
    weights.push_back(*weight);
  }
  return weights;
}

bool environment_asks_to_measure() {
  const std::string choice = environment("YOKE_WEIGHTS");
  if (choice.empty() || choice == "given" || choice == "measured") return choice == "measured";
  throw InvalidArgument(fmt::format("YOKE_WEIGHTS is '{}'; it must be given or measured", choice));
}

/// Validates weights, and scales them so that they add up to 1.
std::vector<double> as_shares(std::span<const double> weights) {
  for (const double weight : weights) {
    if (std::isfinite(weight) && weight >= 0) continue;
    throw InvalidArgument(fmt::format("a weight is {}; it must be finite and not negative", weight));
  }
  const double greatest = weights.empty() ? 0 : std::ranges::max(weights);
  if (greatest == 0) throw InvalidArgument("no device has a weight above 0");
  std::vector<double> shares(weights.begin(), weights.end());
  for (double& share : shares) share /= greatest;  // so that their sum cannot overflow
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

/// Scales the weights of each rank's devices so that they add up to the rank's share.
void apply_rank_weights(const GridContext& context, std::span<const double> rank_weights, std::span<double> weights) {
  if (rank_weights.empty()) return;
  if (rank_weights.size() != context.ranks()) {
    throw InvalidArgument(fmt::format("there are {} rank weights for {} rank{}", rank_weights.size(), context.ranks(),
                                      context.ranks() == 1 ? "" : "s"));
  }
  const std::vector<double> rank_shares = as_shares(rank_weights);
  for (unsigned rank = 0; rank < context.ranks(); ++rank) {
    const auto own =
        weights.subspan(context.first_parts[rank], context.first_parts[rank + 1] - context.first_parts[rank]);
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    for (double& weight : own) weight = weight / total * rank_shares[rank];
  }
}

std::vector<Pool::Member> members_of(const Pool& pool) {
  std::vector<Pool::Member> members;
  for (const Device& device : pool.devices()) {
    members.push_back({device, pool.weights().empty() ? 1 : pool.weights()[members.size()]});
  }
  return members;
}

std::vector<Pool::Member> open_devices(const GridContext& context, const MachineOptions& options,
                                       const opening::CoreMasks& masks) {
  const std::vector<std::string> specs = options.devices.empty() ? default_devices() : options.devices;
  DeviceOptions device = options.device;
  register_kernels(device.kernels);
  // Arrays stay where they are put, so a server that joins later is of no use.
  if (!context.world) return members_of(Pool(opening::open_all(specs, device).members));
  auto [members, servers] =
      opening::open_rank_devices(specs, device, {masks, context.rank == 0, opening::Pinning::none});
  members.insert(members.end(), servers.members.begin(), servers.members.end());
  return members.empty() ? members : members_of(Pool(members));  // `Pool` validates the weights
}

/// Adds the members' devices to the context and returns their weights. It also reads `YOKE_GRID_CHECK`.
std::vector<double> add_devices(GridContext& context, const std::vector<Pool::Member>& members) {
  std::vector<double> weights;
  for (const Pool::Member& member : members) {
    context.devices.push_back(member.device);
    weights.push_back(*member.weight);
  }
  const std::string check = environment("YOKE_GRID_CHECK");
  context.checks_every_loop = !check.empty() && check != "0";
  return weights;
}

std::shared_ptr<GridContext> make_context(std::unique_ptr<wire::MpiWorld> world) {
  auto context = std::make_shared<GridContext>();
  context->rank = world ? world->rank() : 0;
  context->world = std::move(world);
  return context;
}

/// Measures a device's speed at copying memory, in bytes a second. Most grid programs are limited by memory bandwidth.
double copying_speed(const Machine& alone) {
  const std::size_t bytes = std::min(alone.devices()[0].info().memory_bytes / 4, std::size_t{64} << 20);
  const Layout<2> layout(alone, {64, static_cast<Index>(bytes / 64)});
  const Array<std::byte, 2> source(layout);
  const Array<std::byte, 2> destination(layout);
  source.assign(destination);  // the OS maps all unwritten memory to one page, which reads too fast
  return measure_speed(static_cast<double>(bytes), [&] {
    destination.assign(source);
    destination.wait();
  });
}

/// An error of type `Coded` that can also be caught as a `SharedError`.
template <class Coded>
struct SharedErrorOf : Coded, SharedError {
  SharedErrorOf(const std::string& message, unsigned own_rank) : Coded(message), SharedError{own_rank} {}
};

/// Throws the first of the `Coded` types that has this code, or else `TaskFailed`, as a `SharedError`.
template <class... Coded>
[[noreturn]] void raise_shared(ErrorCode code, const std::string& message, unsigned rank) {
  ((Coded("").code() == code ? throw SharedErrorOf<Coded>(message, rank) : void()), ...);
  throw SharedErrorOf<TaskFailed>(message, rank);
}

}  // namespace

Machine::Machine(const MachineOptions& options)
    : Machine(
          make_context(wire::launched_by_mpi() ? wire::join_mpi_world({wire::MpiJoinOptions::Use::messages}) : nullptr),
          options) {}

Machine detail::adopt_communicator(int fortran_handle, const MachineOptions& options) {
  return {make_context(wire::join_mpi_world({wire::MpiJoinOptions::Use::messages, fortran_handle})), options};
}

Machine::Machine(std::shared_ptr<GridContext> context, const MachineOptions& options) : context_(std::move(context)) {
  opening::CoreMasks masks;
  if (context_->world) masks = context_->world->gather(GatherScope::this_machine, yoke::detail::allowed_cores());
  std::vector<double> weights;
  std::vector<double> rank_weights;
  bool measures = false;
  together([&] {
    weights = add_devices(*context_, open_devices(*context_, options, masks));
    rank_weights = options.rank_weights.empty() ? rank_weights_of_environment() : options.rank_weights;
    measures = environment_asks_to_measure();
  });
  // A launcher may not pass the environment to every rank, so all ranks use rank 0's settings.
  if (context_->world) rank_weights = context_->world->gather(GatherScope::all, rank_weights).lists[0];
  const std::vector<int> choices = gather<int>({measures ? 1 : 0, context_->checks_every_loop ? 1 : 0});
  context_->checks_every_loop = choices[1] != 0;

  const std::vector<std::size_t> counts = gather<std::size_t>({weights.size()});
  weights = gather(weights);
  together([&] {
    context_->number_parts(counts);
    apply_rank_weights(*context_, rank_weights, weights);
    shares_ = as_shares(weights);
  });
  if (choices[0] != 0) shares_ = measured(copying_speed).shares_;
}

Machine::Machine(const Pool& pool)
    : context_(make_context(nullptr)), shares_(as_shares(add_devices(*context_, members_of(pool)))) {
  context_->number_parts(std::array{shares_.size()});
}

Machine::Machine(Team& team) : Machine(Pool(detail::device_within(team))) {}

unsigned Machine::rank() const { return context_->rank; }
unsigned Machine::ranks() const { return context_->ranks(); }
std::span<const Device> Machine::devices() const { return context_->devices; }

Machine Machine::weighted(std::span<const double> weights) const {
  if (weights.size() != shares_.size()) {
    throw InvalidArgument(fmt::format("there are {} weights for {} devices", weights.size(), shares_.size()));
  }
  Machine changed = *this;
  changed.shares_ = as_shares(weights);
  return changed;
}

Machine Machine::measured(const std::function<double(const Machine&)>& speed) const {
  std::vector<double> speeds;
  together([&] {
    for (const Device& device : devices()) speeds.push_back(speed(Machine(Pool(device))));
  });
  return weighted(gather(speeds));
}

std::vector<std::byte> Machine::gather_bytes(std::span<const std::byte> bytes) const {
  if (!context_->world) return {bytes.begin(), bytes.end()};
  std::vector<std::byte> all;
  for (const std::vector<std::byte>& list : context_->world->gather_bytes(GatherScope::all, bytes).lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

void Machine::together(const std::function<void()>& step) const {
  if (!context_->world) return step();
  std::vector<char> report;  // empty on success, or else the error's code followed by its text
  const auto fail = [&](ErrorCode code, std::string_view text) {
    report.assign(text.begin(), text.end());
    report.insert(report.begin(), static_cast<char>(code));
  };
  try {
    step();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& error) {
    fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "the system is out of memory");
  } catch (const std::exception& error) {
    fail(ErrorCode::task_failed, error.what());
  }
  const std::vector<std::vector<char>> reports = context_->world->gather(GatherScope::all, report).lists;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    if (reports[rank].empty()) continue;
    const std::string text(reports[rank].begin() + 1, reports[rank].end());
    raise_shared<InvalidArgument, InvalidOperation, OutOfMemory, Cancelled, BadInput, IoError, DeviceLost>(
        static_cast<ErrorCode>(reports[rank][0]), rank == 0 ? text : fmt::format("rank {}: {}", rank, text),
        context_->rank);
  }
}

}  // namespace yoke::grid
