#include "jobs/partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jobs/scheme.hpp"
#include "yoke/units.hpp"

namespace yoke::heat {
namespace {

/// This is the largest number of steps that the CPU's kernel does in one pass over memory.
constexpr std::int64_t max_default_depth = 16;
/// By default a slab has at least this many planes for each plane of halo, since a halo of depth K adds about K / 2
/// planes of redundant work to each step.
constexpr std::int64_t planes_per_depth = 8;

/// Checks whether a problem fits the devices' memory. It counts bytes in floating point, since the size of a grid that
/// is far too large could overflow an integer.
class MemoryFootprint {
 public:
  explicit MemoryFootprint(const Problem& problem) : problem_(problem) {
    const int arrays = 2 + (problem.source ? 1 : 0) + (problem.physics && problem.physics->conductivity ? 1 : 0);
    const std::int64_t pitch = problem.size.nx < INT32_MAX ? shape_of(problem).pitch : problem.size.nx;
    plane_bytes_ =
        static_cast<long double>(pitch) * problem.size.ny * arrays * (problem.precision == Precision::single ? 4 : 8);
  }

  /// Throws unless the whole grid fits. Returns the machine, with smaller slabs on small devices if it has no weights.
  grid::Machine fitted(const grid::Machine& machine) const {
    std::vector<std::size_t> budgets;
    for (const Device& device : machine.devices()) budgets.push_back(device.info().memory_bytes);
    budgets = machine.gather(budgets);
    const long double budget = std::accumulate(budgets.begin(), budgets.end(), 0.0L);
    machine.together([&] {
      if (whole_bytes() <= budget) return;
      throw OutOfMemory(fmt::format("{}, but {} {}; add devices, or give them more memory{}", need_of_whole(),
                                    budgets.size() == 1 ? "the device's budget is" : "the devices' budgets come to",
                                    text_of_bytes(budget),
                                    problem_.precision == Precision::full ? ", or use float" : ""));
    });
    // A slab also needs its two halos, and one plane more where the split is rounded.
    const auto planes = static_cast<double>(ZAxis(problem_).stored_planes());
    std::vector<double> room;
    for (const std::size_t bytes : budgets) {
      const long double fitting = (bytes - overhead_bytes(ZAxis(problem_).stored_planes())) / plane_bytes_ - 3;
      room.push_back(std::clamp(static_cast<double>(fitting), 0.0, planes));
    }
    const auto [least, most] = std::ranges::minmax(room);
    const bool has_weights = std::ranges::min(machine.shares()) != std::ranges::max(machine.shares());
    return has_weights || least == most || least >= planes / static_cast<double>(room.size()) ? machine
                                                                                              : machine.weighted(room);
  }

  /// Returns a message that says why this rank's slabs don't fit, or an empty string if they do.
  std::string shortage(const grid::Layout<3>& layout, std::int64_t depth) const {
    const grid::Machine& machine = layout.machine();
    const std::vector<std::size_t> counts = machine.gather(std::vector{machine.devices().size()});
    std::size_t part = std::accumulate(counts.begin(), counts.begin() + machine.rank(), std::size_t{0});
    const std::vector<grid::Box<3>> boxes = layout.boxes();
    for (const Device& device : machine.devices()) {
      const grid::Box<3>& box = boxes[part++];
      grid::Box<3> held = box.with(0, box.begin[0] - depth, box.end[0] + depth);
      if (!ZAxis(problem_).is_periodic()) held = held & layout.box();
      const DeviceInfo info = device.info();
      const long double bytes = plane_bytes_ * held.extent(0);
      if (box.empty() || bytes + overhead_bytes(held.extent(0)) <= info.memory_bytes) continue;
      return fmt::format(
          "{}, and the slab on {} needs {} with its halos, but that device's budget is {}; give it more "
          "memory or less weight",
          need_of_whole(), info.name, text_of_bytes(bytes + overhead_bytes(held.extent(0))),
          text_of_bytes(info.memory_bytes));
    }
    return "";
  }

 private:
  long double whole_bytes() const { return plane_bytes_ * ZAxis(problem_).stored_planes(); }
  /// Returns the memory that a task's tables and result need.
  static long double overhead_bytes(std::int64_t planes) {
    return static_cast<long double>(planes) * sizeof(kernels::PlaneSurvey) +
           2 * kernels::max_task_steps * sizeof(kernels::Planes);
  }

  static std::string text_of_bytes(long double bytes) {
    if (bytes > 1e19L) return fmt::format("{:.0f} bytes", bytes);
    return fmt::format("{} ({:.0f} bytes)", format_bytes(static_cast<std::size_t>(bytes)), bytes);
  }
  std::string need_of_whole() const {
    return fmt::format("a grid of {} needs {}", text_of(problem_.size), text_of_bytes(whole_bytes()));
  }

  const Problem& problem_;
  long double plane_bytes_;
};

void check_schedule(const Schedule& schedule) {
  if (schedule.exchange_every < 0 && schedule.exchange_every) {
    throw InvalidArgument(fmt::format("halos cannot be exchanged every {} steps", *schedule.exchange_every));
  }
  if (schedule.halo == Halo::exact && schedule.exchange_every == Schedule::never) {
    throw InvalidArgument("exact halos must be exchanged; only stale ones can do without");
  }
}

}  // namespace

Partition Partition::of(const grid::Machine& machine, const Problem& problem, const Schedule& schedule) {
  machine.together([&] { check_schedule(schedule); });
  const MemoryFootprint footprint(problem);
  const grid::Machine fitted = footprint.fitted(machine);
  const ZAxis z_axis(problem);
  const grid::Layout<3> layout(fitted, {z_axis.stored_planes(), problem.size.ny, shape_of(problem).pitch});
  std::int64_t thickest = 0;
  for (const grid::Box<3>& box : layout.boxes()) thickest = std::max(thickest, box.extent(0));

  Partition partition{layout, schedule.halo, Schedule::never, 0};
  const bool has_halos = z_axis.is_periodic() || thickest < z_axis.stored_planes();
  if (has_halos && schedule.halo == Halo::stale) {
    partition.exchange_every = schedule.exchange_every.value_or(1);
    partition.depth = 1;
  } else if (has_halos) {
    const std::int64_t suitable = std::clamp<std::int64_t>(thickest / planes_per_depth, 1, max_default_depth);
    // A halo never needs more planes than the whole grid has.
    partition.depth = std::min(
        {schedule.exchange_every.value_or(suitable), z_axis.stored_planes(), std::int64_t{kernels::max_task_steps}});
    const auto is_short_anywhere = [&] {
      return std::ranges::max(machine.gather(std::vector{footprint.shortage(layout, partition.depth).size()})) > 0;
    };
    while (!schedule.exchange_every && partition.depth > 1 && is_short_anywhere()) partition.depth /= 2;
    partition.exchange_every = partition.depth;
  }
  const std::string shortage = footprint.shortage(layout, partition.depth);
  machine.together([&] {
    if (!shortage.empty()) throw OutOfMemory(shortage);
  });
  return partition;
}

}  // namespace yoke::heat
