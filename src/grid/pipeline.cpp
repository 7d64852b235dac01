// Divides a loop with dependences into stages, and runs them through the parts in dependence order.

#include "grid/pipeline.hpp"

#include <algorithm>
#include <numeric>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

constexpr std::size_t max_cached_pipelines = 16;

/// The axis along which a loop is cut into stages, and their number.
struct StagePlan {
  std::size_t axis = 0;
  std::size_t stages = 1;
};

/// Chooses the stages. It prefers an axis that the layout does not cut, and then the one that allows the most stages.
/// It aims at many times as many stages as there are parts in a chain of dependences, to keep the pipeline full.
StagePlan plan_stages(const LoopOptions& loop) {
  Point4 min_extent = loop.box.end;
  double chain_length = 1;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    min_extent[axis] = loop.box.extent(axis);
    for (const Subdomain& subdomain : loop.split->subdomains) {
      const Box4 own = subdomain.owned & loop.box;
      if (!own.empty()) min_extent[axis] = std::min(min_extent[axis], own.extent(axis));
    }
    if (is_directed(loop.orders[axis]))
      chain_length += static_cast<double>(loop.box.extent(axis)) / static_cast<double>(min_extent[axis]) - 1;
  }
  if (chain_length == 1) return {};
  constexpr Index min_row_points = 32;
  const auto max_stages = [&](std::size_t axis) {
    const Index extent = min_extent[axis] == loop.box.extent(axis) || loop.orders[axis] == Order::any
                             ? loop.box.extent(axis)
                             : min_extent[axis];
    return loop.orders[axis] == Order::uncut ? 0 : axis == fastest_axis ? extent / min_row_points : extent;
  };
  const auto score = [&](std::size_t axis) {
    return std::pair(min_extent[axis] == loop.box.extent(axis) && max_stages(axis) > 1, max_stages(axis));
  };
  const std::size_t axis = std::ranges::max(std::array<std::size_t, max_axes>{0, 1, 2, 3}, {}, score);
  constexpr Index min_stage_points = 4096;  // a stage must be long enough to hide the latency of a message
  const Index wanted = std::min(
      {max_stages(axis), static_cast<Index>(std::min(16 * chain_length, 256.0)), loop.box.size() / min_stage_points});
  return {axis, static_cast<std::size_t>(std::max<Index>(wanted, 1))};
}

/// Returns this rank's parts in a topological order of their dependences. All ranks derive it from the same order of
/// all parts. Such an order always exists, because each cut of a layout goes right through the box that it divides.
std::vector<std::size_t> local_parts_in_order(const LoopOptions& loop) {
  const std::vector<Subdomain>& subdomains = loop.split->subdomains;
  std::vector<bool> visited(subdomains.size());
  std::vector<std::size_t> order;
  const std::function<void(std::size_t)> visit = [&](std::size_t part) {
    visited[part] = true;
    Box4 upstream = subdomains[part].owned;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (loop.orders[axis] == Order::up) upstream.begin[axis] = 0;
      if (loop.orders[axis] == Order::down) upstream.end[axis] = loop.split->box.end[axis];
    }
    for (std::size_t other = 0; other < subdomains.size(); ++other) {
      if (!visited[other] && subdomains[other].primary && !(subdomains[other].owned & upstream).empty()) visit(other);
    }
    if (loop.split->context().is_local(part)) order.push_back(part);
  };
  for (std::size_t part = 0; part < subdomains.size(); ++part) {
    if (!visited[part]) visit(part);
  }
  return order;
}

/// Returns the elements of an array at the loop's points `box`. It is whole along the axes that no cut axis maps to.
Box4 elements_at(const Box4& box, const Orders& orders, const DependenceArray& written) {
  Box4 elements = written.array->split->box;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    const auto& [array_axis, stride, offset] = written.placement[axis];
    if (!array_axis || orders[axis] == Order::uncut) continue;
    elements = elements.with(*array_axis, stride * box.begin[axis] + offset, stride * box.end[axis] + offset);
  }
  return elements;
}

/// Returns the array's cached pipeline for this loop, or builds one.
Pipeline& pipeline_for(const DependenceArray& written, const LoopOptions& loop, const StagePlan& stage_plan) {
  ArrayStorage& array = *written.array;
  for (Pipeline& known : array.pipelines) {
    if (known.split == loop.split && known.box == loop.box && known.orders == loop.orders &&
        known.placement == written.placement) {
      return known;
    }
  }
  Pipeline pipeline{loop.split, loop.box, loop.orders, written.placement, local_parts_in_order(loop)};
  Orders array_orders{};
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    if (written.placement[axis].axis) array_orders[*written.placement[axis].axis] = loop.orders[axis];
  }
  const std::vector<Move> moves = moves_from_behind(array, array_orders);
  for (std::size_t stage = 0; stage < stage_plan.stages; ++stage) {
    const Box4 points = block_in_order({loop.box, loop.orders}, stage_plan.axis, stage, stage_plan.stages).box;
    const Box4 box = elements_at(points, loop.orders, written);
    std::vector<Move> in_stage;
    for (const Move& move : moves) {
      const Box4 common = move.source & box;
      if (common.empty() || (loop.split->subdomains[move.to].owned & loop.box).empty()) continue;
      in_stage.push_back({move.from, move.to, common, common});
    }
    pipeline.stages.emplace_back(array, array, in_stage);
  }
  if (array.pipelines.size() == max_cached_pipelines) array.pipelines.erase(array.pipelines.begin());
  return array.pipelines.emplace_back(std::move(pipeline));
}

}  // namespace

LoopChunk block_in_order(LoopChunk chunk, std::size_t axis, std::size_t block, std::size_t blocks) {
  if (chunk.orders[axis] == Order::down) block = blocks - 1 - block;
  const auto cut = [&](std::size_t at) { return chunk.box.begin[axis] + even_cut(chunk.box.extent(axis), at, blocks); };
  chunk.box = chunk.box.with(axis, cut(block), cut(block + 1));
  return chunk;
}

void run_pipelined(const LoopOptions& loop, std::span<const DependenceArray> written,
                   const std::function<void(std::size_t, const Box4&)>& start) {
  const StagePlan stage_plan = plan_stages(loop);
  std::vector<Pipeline*> pipelines;
  for (const DependenceArray& each : written) pipelines.push_back(&pipeline_for(each, loop, stage_plan));
  for (std::size_t stage = 0; stage < stage_plan.stages; ++stage) {
    for (Pipeline* pipeline : pipelines) pipeline->stages[stage].post_receives();
  }
  for (std::size_t stage = 0; stage < stage_plan.stages; ++stage) {
    const Box4 box = block_in_order({loop.box, loop.orders}, stage_plan.axis, stage, stage_plan.stages).box;
    for (const std::size_t part : pipelines[0]->parts) {
      for (Pipeline* pipeline : pipelines) pipeline->stages[stage].deliver_to(part);
      start(part, box);
      for (Pipeline* pipeline : pipelines) pipeline->stages[stage].send_from(part);
    }
  }
  for (Pipeline* pipeline : pipelines) {
    for (Transfer& stage : pipeline->stages) stage.wait_until_sent();
  }
}

}  // namespace yoke::grid::detail
