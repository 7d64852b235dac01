#pragma once

#include <cstddef>

#include "yoke/queue.hpp"

namespace yoke::testing {

/// Submits empty tasks and drops their events. It has its own source file, which is optimised although the tests are
/// not.
void submit_empty_tasks(const Queue& queue, std::size_t count);

}  // namespace yoke::testing
