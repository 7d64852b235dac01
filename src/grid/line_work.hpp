#pragma once

#include "grid/part_task.hpp"

namespace yoke::grid::detail {

/// A box of lines, or of segments of lines, in the coordinates that the handlers of `Lines` use; see `line_batch`.
///
/// The lines follow `line_axis`. Neighbours along `lane_axis` share a batch, and `plane_axis` is the remaining axis.
struct LineBundle {
  LineBundle(const LinesOptions& lines, const Box4& box);

  Index batches() const { return (lanes.extent(0) + line_batch - 1) / line_batch; }
  /// Returns the chunk for some planes and batches. A partly filled last batch must be asked for by itself.
  LoopChunk chunk(const Box<1>& some_planes, const Box<1>& some_batches, Order order) const;
  /// Converts the handlers' coordinates to a point of the layout.
  Point4 point_of(const Point4& at) const;

  std::size_t plane_axis;
  std::size_t line_axis;
  std::size_t lane_axis;
  Box<1> planes;
  Box<1> points;
  Box<1> lanes;
};

/// The task that sweeps a bundle of lines forward, backward or both. With `has_buffer`, the kept values are in the
/// task's first argument. Otherwise, which is possible only on a CPU, they are in each thread's scratch memory.
class LineWork final : public PartWork {
 public:
  /// Pass null for a program to leave out its sweep.
  LineWork(const LinesOptions& lines, const LineBundle& bundle, const LoopProgram* forward, const LoopProgram* backward,
           bool has_buffer);

  Plan plan(DeviceKind kind) const override;
  void run(Team& team, const Descriptors& descriptors, yoke::detail::Operand& records) const override;
  void run(cuda::Context& context, const Descriptors& descriptors, yoke::detail::Operand& records) const override;

  /// Returns the size of the kept values of one batch.
  std::size_t scratch_bytes() const;
  /// Describes kept values that lie in `scratch`, and zeroes those beyond the ends of the lines.
  ArrayDescriptor descriptor_in_scratch(std::span<std::byte> scratch) const;

 private:
  /// Shifts the descriptor of the kept values so that their buffer starts at the bundle's first plane and lane.
  Descriptors with_first_lane(Descriptors descriptors) const;

  LineBundle bundle_;
  std::size_t row_bytes_;
  Index row_values_;
  Index depth_;
  std::vector<std::pair<LoopProgram, Order>> sweeps_;
  bool has_buffer_;
};

}  // namespace yoke::grid::detail
