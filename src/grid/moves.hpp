#pragma once

// Which boxes go from which part to which. Only geometry: no data is touched.

#include <vector>

#include "grid/split.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

struct Move {
  std::size_t from;  ///< A part.
  std::size_t to;
  Box4 source;
  Box4 destination;  ///< It differs across a periodic end.
};

// These list the moves that begin or end on this rank. Two ranks list their common ones in the same order.

std::vector<Move> shadow_moves(const ArrayStorage& array);
/// Only those into the shadows that lie behind a part, and none across a periodic end.
std::vector<Move> moves_from_behind(const ArrayStorage& array, const Orders& orders);
std::vector<Move> assignment_moves(const Split& source, const Split& destination);

}  // namespace yoke::grid::detail
