#pragma once

#include "runtime/loop_plan.hpp"

namespace yoke::dvmh {

/// Checks that a loop's directives say all that the loop needs, before it runs. The result is the same on any machine.
///
/// Throws `TaskFailed` if the loop reads a shadow that no directive has renewed since its owner changed, or if it
/// gives another result when it runs backwards along the indices that ACROSS does not order.
void check_loop(const LoopCall& call, const LoopPlan& plan);

}  // namespace yoke::dvmh
