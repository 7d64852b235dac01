#pragma once

#include <array>
#include <memory>

#include "yoke/event.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// What one task does on one part. It keeps no array, since a worker must not be the one to drop a machine.
class PartWork {
 public:
  using Descriptors = std::array<ArrayDescriptor, yoke::detail::max_parameters>;  ///< By argument.

  virtual ~PartWork() = default;
  virtual Plan plan(DeviceKind kind) const = 0;
  /// `records` is the task's result.
  virtual void run(Team& team, const Descriptors& descriptors, yoke::detail::Operand& records) const = 0;
  virtual void run(cuda::Context& context, const Descriptors& descriptors, yoke::detail::Operand& records) const = 0;
};

/// The part's own device, or a stand-in. Throws `InvalidArgument` if the body cannot run there.
const Device& device_to_run(const LoopOptions& loop, const LoopHandlers& handlers, std::size_t part);

using Records = Future<std::vector<std::byte>>;

/// Submits the work with this part of each of the arrays.
Records start_on(const Device& device, GridContext& context, std::size_t part, std::span<const ArgumentUse> uses,
                 std::shared_ptr<const PartWork> work);

/// Starts the points `box` of a loop.
Records start_part(const LoopOptions& loop, const LoopProgram& program, std::size_t part, const Box4& box);

}  // namespace yoke::grid::detail
