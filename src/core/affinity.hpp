#pragma once

#include <pthread.h>

#include <vector>

namespace yoke::detail {

/// The system's numbers of the cores in this process's affinity mask, in order.
std::vector<unsigned> allowed_cores();

/// Throws `InvalidArgument` if the system refuses.
void pin_thread(pthread_t thread, unsigned core);

}  // namespace yoke::detail
