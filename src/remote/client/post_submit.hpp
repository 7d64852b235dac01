#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wire/outbox.hpp"

namespace yoke::remote {

/// The bytes of host data that `call` carries. Throws `InvalidArgument` if it cannot be sent.
std::size_t check_sendable(const detail::Call& call);

struct SubmitHeader {
  std::uint32_t slot = 0;
  std::uint64_t stream = 0;
  std::vector<std::uint32_t> after;
  /// The task waits for other devices, which may still be writing its host data.
  bool held = false;
};

/// Posts the task's message, and returns the arrays that must follow it.
std::vector<wire::Outbox::BulkData> post_submit(const detail::Call& call, const SubmitHeader& header, wire::Outbox& outbox);

wire::Slice encode(const detail::DeviceBytes& bytes);

}  // namespace yoke::remote
