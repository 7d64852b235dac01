#include "grid/pipeline.hpp"

#include <algorithm>
#include <numeric>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

constexpr std::size_t pipelines_kept = 16;

struct Staging {
  std::size_t axis = 0;
  std::size_t stages = 1;
};

/// Stages run along the axis that the parts have most of, and are several times as many as the parts in a chain.
Staging staging_for(const LoopOptions& loop) {
  Point4 least = loop.box.end;
  double chain = 1;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    least[axis] = loop.box.extent(axis);
    for (const Portion& portion : loop.split->portions) {
      const Box4 own = portion.owned & loop.box;
      if (!own.empty()) least[axis] = std::min(least[axis], own.extent(axis));
    }
    if (is_directed(loop.orders[axis]))
      chain += static_cast<double>(loop.box.extent(axis)) / static_cast<double>(least[axis]) - 1;
  }
  if (chain == 1) return {};
  constexpr Index shortest_row = 32;
  const auto cuts = [&](std::size_t axis) {
    const Index extent =
        least[axis] == loop.box.extent(axis) || loop.orders[axis] == Order::any ? loop.box.extent(axis) : least[axis];
    return loop.orders[axis] == Order::uncut ? 0 : axis == fastest_axis ? extent / shortest_row : extent;
  };
  const auto merit = [&](std::size_t axis) {
    return std::pair(least[axis] == loop.box.extent(axis) && cuts(axis) > 1, cuts(axis));
  };
  const std::size_t axis = std::ranges::max(std::array<std::size_t, max_axes>{0, 1, 2, 3}, {}, merit);
  constexpr Index least_points = 4096;  // of a stage, which has a message's latency to hide
  const Index wanted =
      std::min({cuts(axis), static_cast<Index>(std::min(16 * chain, 256.0)), loop.box.size() / least_points});
  return {axis, static_cast<std::size_t>(std::max<Index>(wanted, 1))};
}

/// All ranks follow one order of all parts, in which each comes after those that lie behind it. Cuts that go right
/// through, as a layout's do, always leave such an order.
std::vector<std::size_t> local_parts_in_order(const LoopOptions& loop) {
  const std::vector<Portion>& portions = loop.split->portions;
  std::vector<bool> placed(portions.size());
  std::vector<std::size_t> order;
  const std::function<void(std::size_t)> place = [&](std::size_t part) {
    placed[part] = true;
    Box4 reach = portions[part].owned;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (loop.orders[axis] == Order::up) reach.begin[axis] = 0;
      if (loop.orders[axis] == Order::down) reach.end[axis] = loop.split->box.end[axis];
    }
    for (std::size_t other = 0; other < portions.size(); ++other) {
      if (!placed[other] && portions[other].primary && !(portions[other].owned & reach).empty()) place(other);
    }
    if (loop.split->site().is_local(part)) order.push_back(part);
  };
  for (std::size_t part = 0; part < portions.size(); ++part) {
    if (!placed[part]) place(part);
  }
  return order;
}

Pipeline& pipeline_for(Storage& array, const LoopOptions& loop, const Staging& staging) {
  for (Pipeline& known : array.pipelines) {
    if (known.split == loop.split && known.box == loop.box && known.orders == loop.orders) return known;
  }
  Pipeline pipeline{loop.split, loop.box, loop.orders, local_parts_in_order(loop)};
  const std::vector<Move> moves = moves_from_behind(array, loop.orders);
  for (std::size_t stage = 0; stage < staging.stages; ++stage) {
    Box4 box = block_in_order({loop.box, loop.orders}, staging.axis, stage, staging.stages).box;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (loop.orders[axis] == Order::uncut) box = box.with(axis, 0, loop.split->box.end[axis]);
    }
    std::vector<Move> in_stage;
    for (const Move& move : moves) {
      if (const Box4 common = move.source & box; !common.empty())
        in_stage.push_back({move.from, move.to, common, common});
    }
    pipeline.stages.emplace_back(array, array, in_stage);
  }
  if (array.pipelines.size() == pipelines_kept) array.pipelines.erase(array.pipelines.begin());
  return array.pipelines.emplace_back(std::move(pipeline));
}

}  // namespace

Piece block_in_order(Piece piece, std::size_t axis, std::size_t block, std::size_t blocks) {
  if (piece.orders[axis] == Order::down) block = blocks - 1 - block;
  const auto cut = [&](std::size_t at) { return piece.box.begin[axis] + even_cut(piece.box.extent(axis), at, blocks); };
  piece.box = piece.box.with(axis, cut(block), cut(block + 1));
  return piece;
}

void run_pipelined(const LoopOptions& loop, std::span<Storage* const> written,
                   const std::function<void(std::size_t, const Box4&)>& start) {
  const Staging staging = staging_for(loop);
  std::vector<Pipeline*> pipelines;
  for (Storage* array : written) pipelines.push_back(&pipeline_for(*array, loop, staging));
  for (std::size_t stage = 0; stage < staging.stages; ++stage) {
    for (Pipeline* pipeline : pipelines) pipeline->stages[stage].expect();
  }
  for (std::size_t stage = 0; stage < staging.stages; ++stage) {
    const Box4 box = block_in_order({loop.box, loop.orders}, staging.axis, stage, staging.stages).box;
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
