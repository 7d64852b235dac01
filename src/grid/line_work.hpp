#pragma once

#include "grid/part_task.hpp"

namespace yoke::grid::detail {

/// Some lines, or a piece of each, in the coordinates that their programs see.
struct Bundle {
  Bundle(const LinesOptions& lines, const Box4& box);

  Index batches() const { return (lanes.extent(0) + line_batch - 1) / line_batch; }
  Piece piece(const Box<1>& some_sheets, const Box<1>& some_batches, Order order) const;
  Point4 point_of(const Point4& at) const;

  std::size_t sheet_axis;
  std::size_t line_axis;
  std::size_t lane_axis;
  Box<1> sheets;
  Box<1> points;
  Box<1> lanes;
};

/// Sweeps a bundle one way or both. What it keeps is in its first argument, if that has memory; or else, on cores, in
/// each member's scratch.
class LineWork final : public PartWork {
 public:
  /// Either program may be null.
  LineWork(const LinesOptions& lines, const Bundle& bundle, const Program* forward, const Program* backward,
           bool has_memory);

  Plan plan(DeviceKind kind) const override;
  void run(Team& team, const Frames& frames, yoke::detail::Operand& records) const override;
  void run(cuda::Context& context, const Frames& frames, yoke::detail::Operand& records) const override;

  /// One batch's.
  std::size_t scratch_bytes() const;
  /// Zeroes what lies beyond the ends.
  Frame frame_in_scratch(std::span<std::byte> scratch) const;

 private:
  Frames with_first_lane(Frames frames) const;

  Bundle bundle_;
  std::size_t row_bytes_;
  Index row_values_;
  Index depth_;
  std::vector<std::pair<Program, Order>> sweeps_;
  bool has_memory_;
};

}  // namespace yoke::grid::detail
