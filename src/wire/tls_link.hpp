#pragma once

// A link over TCP. TLS 1.3 with a pre-shared key authenticates both sides without certificates.

#include <memory>

#include "wire/descriptor.hpp"
#include "wire/key.hpp"
#include "wire/link.hpp"

namespace yoke::wire {

/// The server's side. It does not block, because the first reads carry out the handshake.
std::unique_ptr<Link> accept_tls(Descriptor socket, const Key& key);
/// The client's side. It returns once the handshake is complete, or throws `IoError`.
std::unique_ptr<Link> connect_tls(Descriptor socket, const Key& key, detail::Clock::time_point deadline);

}  // namespace yoke::wire
