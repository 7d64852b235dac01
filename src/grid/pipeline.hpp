#pragma once

// Pipelines a loop whose parts depend on each other. The loop is cut into stages along one axis, so that a part can
// work on one stage while the part that it depends on works on the next.

#include <functional>
#include <vector>

#include "grid/transfer.hpp"

namespace yoke::grid::detail {

/// Divides `count` items evenly into `pieces`, and returns where piece number `piece` begins.
inline Index even_cut(Index count, std::size_t piece, std::size_t pieces) {
  const auto all = static_cast<Index>(pieces);
  return count / all * static_cast<Index>(piece) + std::min(static_cast<Index>(piece), count % all);
}

/// Divides a chunk evenly into `blocks` along an axis, and returns number `block`, counted in the order of that axis.
LoopChunk block_in_order(LoopChunk chunk, std::size_t axis, std::size_t block, std::size_t blocks);

/// An array whose shadows carry a loop's dependences between parts.
struct DependenceArray {
  ArrayStorage* array;
  Placement placement;
};

/// The transfers of one array's shadows for each stage of one loop. The array caches it for the loop's next run.
struct Pipeline {
  SplitPtr split;
  Box4 box;
  Orders orders;
  Placement placement;
  std::vector<std::size_t> parts;  ///< This rank's parts, each after those that it depends on.
  std::vector<Transfer> stages;
};

/// Calls `start(part, box)` for each stage and each of this rank's parts. Before each call, it submits the updates of
/// the shadows in the `written` arrays that the part needs for that stage.
void run_pipelined(const LoopOptions& loop, std::span<const DependenceArray> written,
                   const std::function<void(std::size_t part, const Box4& box)>& start);

}  // namespace yoke::grid::detail
