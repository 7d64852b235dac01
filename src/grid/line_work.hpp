#pragma once

#include "grid/part_task.hpp"

namespace yoke::grid::detail {

/// Some lines, or a piece of each, in the coordinates that their programs see.
struct LineBundle {
  LineBundle(const LinesOptions& lines, const Box4& box);

  Index batches() const { return (lanes.extent(0) + line_batch - 1) / line_batch; }
  LoopChunk chunk(const Box<1>& some_planes, const Box<1>& some_batches, Order order) const;
  Point4 point_of(const Point4& at) const;

  std::size_t plane_axis;
  std::size_t line_axis;
  std::size_t lane_axis;
  Box<1> planes;
  Box<1> points;
  Box<1> lanes;
};

/// Sweeps a bundle one way or both. What it keeps is in its first argument, if that has memory; or else, on cores, in
/// each member's scratch.
class LineWork final : public PartWork {
 public:
  /// Either program may be null.
  LineWork(const LinesOptions& lines, const LineBundle& bundle, const LoopProgram* forward, const LoopProgram* backward,
           bool has_buffer);

  Plan plan(DeviceKind kind) const override;
  void run(Team& team, const Descriptors& descriptors, yoke::detail::Operand& records) const override;
  void run(cuda::Context& context, const Descriptors& descriptors, yoke::detail::Operand& records) const override;

  /// One batch's.
  std::size_t scratch_bytes() const;
  /// Zeroes what lies beyond the ends.
  ArrayDescriptor descriptor_in_scratch(std::span<std::byte> scratch) const;

 private:
  Descriptors with_first_lane(Descriptors descriptors) const;

  LineBundle bundle_;
  std::size_t row_bytes_;
  Index row_values_;
  Index depth_;
  std::vector<std::pair<LoopProgram, Order>> sweeps_;
  bool has_buffer_;
};

}  // namespace yoke::grid::detail
