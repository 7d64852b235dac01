#pragma once

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// The parallel loop that does the work of an assignment to a distributed array, such as `b = 2 * a + 1`.
struct AssignmentLoop {
  Scope scope;                        ///< It declares the indices.
  std::vector<Statement> statements;  ///< The directive and the nest.
  /// If the assignment may allocate its left side, this is an array on the right, whose shape decides that.
  std::string shape_source;
};

/// Returns null unless the statement assigns an elemental expression to a distributed array or to a section of one.
std::unique_ptr<AssignmentLoop> as_parallel_loop(const Statement& assignment);

}  // namespace yoke::dvmh
