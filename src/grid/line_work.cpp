#include "grid/line_work.hpp"

#include <algorithm>

#include "grid/pipeline.hpp"
#include "grid/row_prefetcher.hpp"
#include "yoke/team.hpp"

namespace yoke::grid::detail {

LineBundle::LineBundle(const LinesOptions& lines, const Box4& box)
    : line_axis(lines.axis), lane_axis(line_axis == fastest_axis ? fastest_axis - 1 : fastest_axis) {
  plane_axis = 1 + 2 + 3 - line_axis - lane_axis;  // the remaining one of the padded axes 1, 2 and 3
  const auto range = [&](std::size_t axis) { return Box<1>{{box.begin[axis]}, {box.end[axis]}}; };
  planes = range(plane_axis);
  points = range(line_axis);
  lanes = range(lane_axis);
}

LoopChunk LineBundle::chunk(const Box<1>& some_planes, const Box<1>& some_batches, Order order) const {
  const Index end_lane = std::min(lanes.begin[0] + line_batch, lanes.end[0] - (some_batches.end[0] - 1) * line_batch);
  const Box4 box{{some_planes.begin[0], some_batches.begin[0], points.begin[0], lanes.begin[0]},
                 {some_planes.end[0], some_batches.end[0], points.end[0], end_lane}};
  return {box, {Order::any, Order::any, order, Order::any}, box};
}

Point4 LineBundle::point_of(const Point4& at) const {
  Point4 point{};
  point[plane_axis] = at[0];
  point[line_axis] = at[2];
  point[lane_axis] = at[1] * line_batch + at[3];
  return point;
}

LineWork::LineWork(const LinesOptions& lines, const LineBundle& bundle, const LoopProgram* forward,
                   const LoopProgram* backward, bool has_buffer)
    : bundle_(bundle),
      row_bytes_(lines.values * line_batch * lines.value_bytes),
      row_values_(lines.values * line_batch),
      depth_(lines.depth),
      has_buffer_(has_buffer) {
  if (forward) sweeps_.push_back({{forward->handlers, forward->body}, Order::up});
  if (backward) sweeps_.push_back({{backward->handlers, backward->body}, Order::down});
}

std::size_t LineWork::scratch_bytes() const { return (bundle_.points.size() + 2 * depth_) * row_bytes_; }

ArrayDescriptor LineWork::descriptor_in_scratch(std::span<std::byte> scratch) const {
  std::ranges::fill(scratch.first(depth_ * row_bytes_), std::byte{});
  std::ranges::fill(scratch.last(depth_ * row_bytes_), std::byte{});
  return {scratch.data(), (depth_ - bundle_.points.begin[0]) * row_values_ - bundle_.lanes.begin[0]};
}

PartWork::Descriptors LineWork::with_first_lane(Descriptors descriptors) const {
  descriptors[0].offset -= bundle_.planes.begin[0] * descriptors[0].strides[0] + bundle_.lanes.begin[0];
  return descriptors;
}

Plan LineWork::plan(DeviceKind /*kind*/) const {
  constexpr Index min_points_per_thread = 1024;
  const Index points = bundle_.planes.size() * bundle_.lanes.size() * bundle_.points.size();
  const Index threads = std::min(
      {bundle_.planes.size() * bundle_.batches(), 1 + points / min_points_per_thread, Index{max_device_threads}});
  return {.work = static_cast<double>(points),
          .max_threads = static_cast<unsigned>(threads),
          .scratch_bytes_per_thread = has_buffer_ ? 0 : scratch_bytes()};
}

void LineWork::run(Team& team, const Descriptors& descriptors, yoke::detail::Operand& /*records*/) const {
  // While one plane is computed, the rows of the next are prefetched. A plane has a row for each point of a line or,
  // if the lines follow the fastest axis, a row for each line.
  const bool is_across = bundle_.line_axis == fastest_axis;
  const Index batches = bundle_.batches();
  const Index rows = (is_across ? bundle_.lanes : bundle_.points).size();
  const double rows_per_row = static_cast<double>(rows) / static_cast<double>(batches * bundle_.points.size());
  team.run([&](unsigned member) {
    Descriptors own = with_first_lane(descriptors);
    if (!has_buffer_) own[0] = descriptor_in_scratch(team.scratch(member));
    const Index end = even_cut(bundle_.planes.size() * batches, member + 1, team.size());
    for (Index flat_index = even_cut(bundle_.planes.size() * batches, member, team.size()); flat_index < end;) {
      team.throw_if_cancelled();
      const Index plane = bundle_.planes.begin[0] + flat_index / batches;
      const Point4 first = bundle_.point_of({plane + 1, 0, bundle_.points.begin[0], bundle_.lanes.begin[0]});
      RowPrefetcher next_plane(descriptors, rows_per_row);
      next_plane.set_rows(first, is_across ? bundle_.lane_axis : bundle_.line_axis, 1, rows, first);
      for (Index batch = flat_index % batches; batch < batches && flat_index < end; ++batch, ++flat_index) {
        for (const auto& [program, order] : sweeps_) {
          LoopChunk chunk = bundle_.chunk({{plane}, {plane + 1}}, {{batch}, {batch + 1}}, order);
          if (order == Order::up) chunk.prefetcher = next_plane.if_active();
          program.handlers.vectorised(program.body.get(), chunk, own.data(), nullptr);
        }
      }
    }
  });
}

void LineWork::run(cuda::Context& context, const Descriptors& descriptors, yoke::detail::Operand& /*records*/) const {
  const Descriptors own = with_first_lane(descriptors);
  const Index full = bundle_.lanes.size() / line_batch;
  for (const auto& [program, order] : sweeps_) {
    for (const Box<1>& batches : {Box<1>{{0}, {full}}, Box<1>{{full}, {bundle_.batches()}}}) {
      if (batches.empty()) continue;
      program.handlers.gpu(context, program.body.get(), bundle_.chunk(bundle_.planes, batches, order), own.data(),
                           nullptr);
    }
  }
}

}  // namespace yoke::grid::detail
