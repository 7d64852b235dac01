#pragma once

// No code is sent to a server, so there a whole benchmark is one task of a registered kernel.

#include "yoke/npb/npb.hpp"

namespace yoke::npb {

/// Throws `InvalidArgument` for a problem that cannot be.
void check(const Problem& problem);

Outcome run_as_one_task(const Device& device, const Problem& problem);

}  // namespace yoke::npb
