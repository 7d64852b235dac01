#pragma once

#include <span>

#include "kernels/batch.hpp"

namespace yoke::align::kernels {

/// Aligns the pairs that suit `BackwardTraceback`, and passes their alignments to `take`. These are local pairs that
/// are not small, and that share their query with enough others to fill the lanes kernel. Moves the other pairs to the
/// front of `pairs`, and returns those. It adapts to the memory that it gets.
std::span<LanePair> trace_backwards(const Rules& rules, std::span<LanePair> pairs, const Team& team, Arena arena,
                                    const TakeAlignment& take);

}  // namespace yoke::align::kernels
