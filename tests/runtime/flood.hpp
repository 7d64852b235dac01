#pragma once

#include <cstddef>

#include "yoke/queue.hpp"

namespace yoke::testing {

/// Submits empty tasks and drops their events. It has a file of its own, to be optimised while the tests are not.
void submit_empty_tasks(const Queue& queue, std::size_t count);

}  // namespace yoke::testing
