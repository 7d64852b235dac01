#pragma once

// Decides where a loop's iterations run, and what must be copied for them.

#include "runtime/dependences.hpp"
#include "yoke/grid/detail/program.hpp"

namespace yoke::dvmh {

/// What the devices need of one distributed array.
struct ArrayPlan {
  bool needs_shadows = false;
  std::vector<grid::detail::Box4> remote_boxes;  ///< If there are any, the loop reads a copy of these.
  std::optional<grid::detail::Placement> placement;
};

struct LoopPlan {
  /// Each of these gives the serial result. A loop gets the first that is safe for it.
  enum class Mode {
    distributed,  ///< Each device runs its own iterations, on its parts of the arrays.
    replicated,   ///< Each rank's cores run all iterations, on the host's copies.
    serial,       ///< One thread of each rank does that.
  };

  Mode mode = Mode::replicated;
  Dependences dependences;
  /// For each index, the axis of the grid along which it runs. An index without one is never divided.
  std::vector<std::optional<std::size_t>> axes;
  grid::detail::LoopOptions options;
  std::vector<ArrayPlan> arrays;  ///< One for each argument.
};

/// Returns the plan for a loop with iterations. It is cached for later runs with the same ranges and mappings.
///
/// The first time that a loop cannot run as its directive says, this prints a note with the reason.
const LoopPlan& plan_of(const LoopCall& call);

}  // namespace yoke::dvmh
