#pragma once

#include "translator/cuda_expressions.hpp"

namespace yoke::dvmh {

/// Returns C++ for executable statements, indented by `depth` levels. `leave` ends the procedure or the iteration.
/// `loop` is null for a procedure's statements. Throws `Obstacle`.
std::string cuda_statements(std::span<const Statement> statements, const ParallelLoop* loop, Scope& scope,
                            const std::string& leave, std::size_t depth, CudaNames& names, Analyses& analyses);

}  // namespace yoke::dvmh
