#pragma once

// The control flow of a parallel loop.

#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// Finds the loops that follow the directive at the start of `statements`, and sets `indices`, `nest` and `body`.
/// Throws `CompileError` unless they match the directive.
void find_nest(std::span<const Statement> statements, ParallelLoop& loop);

/// Throws `Obstacle` if the body may jump out, or holds a statement that cannot run in parallel.
void check_body(const ParallelLoop& loop, Effects& effects);

/// Returns whether anything may read the value that a scalar has after the loop.
bool may_be_read_later(const Symbol& variable, const ParallelLoop& loop, Analyses& analyses);

}  // namespace yoke::dvmh
