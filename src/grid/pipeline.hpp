#pragma once

// A loop with dependences between parts. It is cut into stages along one axis, so that a part can work on one stage
// while the part behind it works on the next.

#include <functional>
#include <vector>

#include "grid/transfer.hpp"

namespace yoke::grid::detail {

/// Where the `piece`th of `pieces` even pieces of `count` begins.
inline Index even_cut(Index count, std::size_t piece, std::size_t pieces) {
  const auto all = static_cast<Index>(pieces);
  return count / all * static_cast<Index>(piece) + std::min(static_cast<Index>(piece), count % all);
}

/// One of `blocks` even blocks along an axis, counted in the piece's order.
LoopChunk block_in_order(LoopChunk chunk, std::size_t axis, std::size_t block, std::size_t blocks);

/// What one array needs for one loop, kept for the loop's next run.
struct Pipeline {
  SplitPtr split;
  Box4 box;
  Orders orders;
  std::vector<std::size_t> parts;  ///< This rank's, each after those that it waits for.
  std::vector<Transfer> stages;
};

/// Calls `start(part, box)` for this rank's parts of each stage, with their shadows in the `written` arrays up to date.
void run_pipelined(const LoopOptions& loop, std::span<ArrayStorage* const> written,
                   const std::function<void(std::size_t part, const Box4& box)>& start);

}  // namespace yoke::grid::detail
