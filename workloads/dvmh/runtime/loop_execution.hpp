#pragma once

#include "runtime/loop_call.hpp"

namespace yoke::dvmh {

/// Runs a loop that has iterations, and returns when all ranks' results are in this rank's variables.
void run_loop(LoopCall& call);

}  // namespace yoke::dvmh
