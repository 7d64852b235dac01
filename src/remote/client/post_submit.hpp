#pragma once

// Encodes a task as a `Submit` message. The server's `DecodedSubmit` does the reverse.

#include <cstdint>
#include <span>
#include <vector>

#include "wire/outbox.hpp"

namespace yoke::remote {

/// Returns the total size of the host data in `call`. Throws `InvalidArgument` if the call cannot be sent to a server.
std::size_t check_sendable(const detail::Call& call);

/// The fields of a `Submit` that do not come from the call itself.
struct SubmitHeader {
  std::uint32_t slot = 0;
  std::uint64_t stream = 0;
  std::vector<std::uint32_t> after;
  /// The task waits for other devices. They may still be writing its input arrays, so those are not sent yet.
  bool held = false;
};

/// Posts the task's `Submit` to `outbox`. Returns the arrays that were not attached, which the caller must post.
std::vector<wire::Outbox::BulkData> post_submit(const detail::Call& call, const SubmitHeader& header,
                                                wire::Outbox& outbox);

wire::Slice encode(const detail::DeviceBytes& bytes);

}  // namespace yoke::remote
