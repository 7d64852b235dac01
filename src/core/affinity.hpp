#pragma once

#include <pthread.h>

#include <span>
#include <vector>

namespace yoke::detail {

/// Returns the OS's numbers of the cores in this process's affinity mask, in ascending order.
std::vector<unsigned> allowed_cores();
/// Counts those cores for code that must not throw, such as a lock. Returns 1 if the OS does not tell.
int count_allowed_cores() noexcept;
/// Returns the same for the calling thread. New threads inherit this mask.
std::vector<unsigned> cores_of_this_thread();

/// Sets the affinity mask of `thread` to `cores`. Throws `InvalidArgument` if the OS refuses.
void confine_thread(pthread_t thread, std::span<const unsigned> cores);

}  // namespace yoke::detail
