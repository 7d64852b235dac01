#include "grid/line_work.hpp"

#include <algorithm>

#include "grid/lookahead.hpp"
#include "grid/pipeline.hpp"
#include "yoke/team.hpp"

namespace yoke::grid::detail {

Bundle::Bundle(const LinesOptions& lines, const Box4& box)
    : line_axis(lines.axis), lane_axis(line_axis == fastest_axis ? fastest_axis - 1 : fastest_axis) {
  sheet_axis = 1 + 2 + 3 - line_axis - lane_axis;
  const auto range = [&](std::size_t axis) { return Box<1>{{box.begin[axis]}, {box.end[axis]}}; };
  sheets = range(sheet_axis);
  points = range(line_axis);
  lanes = range(lane_axis);
}

Piece Bundle::piece(const Box<1>& some_sheets, const Box<1>& some_batches, Order order) const {
  const Index end_lane = std::min(lanes.begin[0] + line_batch, lanes.end[0] - (some_batches.end[0] - 1) * line_batch);
  const Box4 box{{some_sheets.begin[0], some_batches.begin[0], points.begin[0], lanes.begin[0]},
                 {some_sheets.end[0], some_batches.end[0], points.end[0], end_lane}};
  return {box, {Order::any, Order::any, order, Order::any}, box};
}

Point4 Bundle::point_of(const Point4& at) const {
  Point4 point{};
  point[sheet_axis] = at[0];
  point[line_axis] = at[2];
  point[lane_axis] = at[1] * line_batch + at[3];
  return point;
}

LineWork::LineWork(const LinesOptions& lines, const Bundle& bundle, const Program* forward, const Program* backward,
                   bool has_memory)
    : bundle_(bundle),
      row_bytes_(lines.values * line_batch * lines.value_bytes),
      row_values_(lines.values * line_batch),
      depth_(lines.depth),
      has_memory_(has_memory) {
  if (forward) sweeps_.push_back({{forward->handlers, forward->body}, Order::up});
  if (backward) sweeps_.push_back({{backward->handlers, backward->body}, Order::down});
}

std::size_t LineWork::scratch_bytes() const { return (bundle_.points.size() + 2 * depth_) * row_bytes_; }

Frame LineWork::frame_in_scratch(std::span<std::byte> scratch) const {
  std::ranges::fill(scratch.first(depth_ * row_bytes_), std::byte{});
  std::ranges::fill(scratch.last(depth_ * row_bytes_), std::byte{});
  return {scratch.data(), (depth_ - bundle_.points.begin[0]) * row_values_ - bundle_.lanes.begin[0]};
}

PartWork::Frames LineWork::with_first_lane(Frames frames) const {
  frames[0].offset -= bundle_.sheets.begin[0] * frames[0].strides[0] + bundle_.lanes.begin[0];
  return frames;
}

Plan LineWork::plan(DeviceKind /*kind*/) const {
  constexpr Index least_points_for_a_thread = 1024;
  const Index points = bundle_.sheets.size() * bundle_.lanes.size() * bundle_.points.size();
  const Index threads = std::min(
      {bundle_.sheets.size() * bundle_.batches(), 1 + points / least_points_for_a_thread, Index{max_device_threads}});
  return {.work = static_cast<double>(points),
          .max_threads = static_cast<unsigned>(threads),
          .scratch_bytes_per_thread = has_memory_ ? 0 : scratch_bytes()};
}

void LineWork::run(Team& team, const Frames& frames, yoke::detail::Operand& /*records*/) const {
  // The next sheet's rows run along the lines, or where those are the fastest axis, are one for each lane.
  const bool is_across = bundle_.line_axis == fastest_axis;
  const Index batches = bundle_.batches();
  const Index rows = (is_across ? bundle_.lanes : bundle_.points).size();
  const double rows_per_row = static_cast<double>(rows) / static_cast<double>(batches * bundle_.points.size());
  team.run([&](unsigned member) {
    Frames own = with_first_lane(frames);
    if (!has_memory_) own[0] = frame_in_scratch(team.scratch(member));
    const Index end = even_cut(bundle_.sheets.size() * batches, member + 1, team.size());
    for (Index place = even_cut(bundle_.sheets.size() * batches, member, team.size()); place < end;) {
      const Index sheet = bundle_.sheets.begin[0] + place / batches;
      const Point4 first = bundle_.point_of({sheet + 1, 0, bundle_.points.begin[0], bundle_.lanes.begin[0]});
      RowFetcher next_sheet(frames, rows_per_row);
      next_sheet.aim(first, is_across ? bundle_.lane_axis : bundle_.line_axis, 1, rows, first);
      for (Index batch = place % batches; batch < batches && place < end; ++batch, ++place) {
        for (const auto& [program, order] : sweeps_) {
          Piece piece = bundle_.piece({{sheet}, {sheet + 1}}, {{batch}, {batch + 1}}, order);
          if (order == Order::up) piece.lookahead = next_sheet.if_any();
          program.handlers.vectorised(program.body.get(), piece, own.data(), nullptr);
        }
      }
    }
  });
}

void LineWork::run(cuda::Context& context, const Frames& frames, yoke::detail::Operand& /*records*/) const {
  const Frames own = with_first_lane(frames);
  const Index full = bundle_.lanes.size() / line_batch;
  for (const auto& [program, order] : sweeps_) {
    for (const Box<1>& batches : {Box<1>{{0}, {full}}, Box<1>{{full}, {bundle_.batches()}}}) {
      if (batches.empty()) continue;
      program.handlers.gpu(context, program.body.get(), bundle_.piece(bundle_.sheets, batches, order), own.data(),
                           nullptr);
    }
  }
}

}  // namespace yoke::grid::detail
