#pragma once

// Works out which boxes must be copied between which parts. This is only geometry; `Transfer` copies the data.

#include <vector>

#include "grid/split.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// One box to copy from the part `from` to the part `to`.
struct Move {
  std::size_t from;
  std::size_t to;
  Box4 source;
  Box4 destination;  ///< The same as `source`, unless the move crosses a periodic boundary.
};

// These functions list only the moves that begin or end on this rank. Any two ranks list the moves between them in the
// same order, so they agree without exchanging messages.

/// Lists the moves that renew all shadows.
std::vector<Move> shadow_moves(const ArrayStorage& array);
/// Lists the moves into the shadows that precede each part in a loop's order, except across periodic boundaries.
std::vector<Move> moves_from_behind(const ArrayStorage& array, const Orders& orders);
/// Lists the moves that bring each part its box of `wanted`.
std::vector<Move> moves_to(const Split& source, std::span<const Box4> wanted);

}  // namespace yoke::grid::detail
