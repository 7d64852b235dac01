#pragma once

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// Whether some part has only a piece of `box` along the axis.
bool cuts(const Split& split, const Box4& box, std::size_t axis);

/// Throws `InvalidArgument`, on all ranks alike, unless the loop's arrays lie with its points.
void validate(const LoopOptions& loop, const LoopProgram& program);

}  // namespace yoke::grid::detail
