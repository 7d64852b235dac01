#pragma once

#include <pthread.h>

#include <span>
#include <vector>

namespace yoke::detail {

/// The system's numbers of the cores in this process's affinity mask, in order.
std::vector<unsigned> allowed_cores();
/// Likewise for the calling thread, whose mask new threads inherit.
std::vector<unsigned> cores_of_this_thread();

/// Throws `InvalidArgument` if the system refuses.
void confine_thread(pthread_t thread, std::span<const unsigned> cores);

}  // namespace yoke::detail
