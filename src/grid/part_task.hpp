#pragma once

#include <memory>

#include "yoke/event.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// Starts the points `box` of a loop for one of this rank's parts. The future has the records of its reductions.
Future<std::vector<std::byte>> start_part(const LoopOptions& loop, const Program& program, std::size_t part,
                                          const Box4& box);

}  // namespace yoke::grid::detail
