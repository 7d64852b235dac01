#pragma once

#include <memory>
#include <vector>

#include "yoke/event.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// The work of one task on one part, for a `Loop` or for `Lines`.
///
/// It must not hold a reference to an array. That could be the last reference to the machine, and a worker thread must
/// not destroy its own device.
class PartWork {
 public:
  using Descriptors = std::vector<ArrayDescriptor>;  ///< One for each argument of the loop.

  virtual ~PartWork() = default;
  virtual Plan plan(DeviceKind kind) const = 0;
  /// Runs the work. `records` is the task's result, which receives the reduction records.
  virtual void run(Team& team, const Descriptors& descriptors, yoke::detail::Operand& records) const = 0;
  virtual void run(cuda::Context& context, const Descriptors& descriptors, yoke::detail::Operand& records) const = 0;
};

/// Returns the device that runs a loop for this part: the part's own, unless `only_on` requires another. Throws
/// `InvalidArgument` if the body cannot run there.
const Device& device_to_run(const LoopOptions& loop, const LoopHandlers& handlers, std::size_t part);

/// The reduction records of a task, one after another.
using Records = Future<std::vector<std::byte>>;

/// Submits the work to `device`, with this part of each array as its operands.
Records start_on(const Device& device, GridContext& context, std::size_t part, std::span<const ArgumentUse> uses,
                 std::shared_ptr<const PartWork> work);

/// Submits the points `box` of a loop, which must belong to this part.
Records start_part(const LoopOptions& loop, const LoopProgram& program, std::size_t part, const Box4& box);

}  // namespace yoke::grid::detail
