#pragma once

// A link between two processes on one host, made of a shared-memory ring in each direction. Their unix socket is used
// only to pass the memory's descriptor, to send wake-ups, and to detect that the peer has died.

#include <memory>

#include "wire/descriptor.hpp"
#include "wire/link.hpp"

namespace yoke::wire {

/// The server's side: creates the memory and sends its descriptor to the client. It does not block.
std::unique_ptr<Link> accept_shared_memory(Descriptor socket);
/// The client's side: waits for that descriptor and maps the memory. Throws `IoError`.
std::unique_ptr<Link> connect_shared_memory(Descriptor socket, detail::Clock::time_point deadline);

}  // namespace yoke::wire
