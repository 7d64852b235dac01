#pragma once

// A link between processes of one host: a ring each way in shared memory. The unix socket that they met on carries
// only the memory's descriptor, wake-ups, and the news of a death.

#include <memory>

#include "wire/descriptor.hpp"
#include "wire/link.hpp"

namespace yoke::wire {

/// The server's side, which makes the memory. It does not block.
std::unique_ptr<Link> accept_shared_memory(Descriptor socket);
std::unique_ptr<Link> connect_shared_memory(Descriptor socket, detail::Clock::time_point deadline);

}  // namespace yoke::wire
