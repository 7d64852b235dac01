#pragma once

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// Returns whether the layout cuts `box` along this axis, so that some part owns only a piece of its extent.
bool cuts(const Split& split, const Box4& box, std::size_t axis);

/// Checks a loop's box and options, and that its arrays are aligned with its points. It throws the same
/// `InvalidArgument` on every rank, without communication.
void validate(const LoopOptions& loop, const LoopProgram& program);

}  // namespace yoke::grid::detail
