#pragma once

// Runs a benchmark on a server. A loop's body cannot be sent there, so the whole benchmark is one registered kernel.

#include "yoke/npb/npb.hpp"

namespace yoke::npb {

/// Throws `InvalidArgument` if any field of the problem is out of range.
void check(const Problem& problem);

/// Submits the benchmark to a server's device, and waits for its outcome.
Outcome run_as_one_task(const Device& device, const Problem& problem);

}  // namespace yoke::npb
