#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/backend.hpp"
#include "wire/inbox.hpp"

namespace yoke::remote {

/// The buffers and streams that one client has handles to, and so all that it can reach. Each function throws
/// `ProtocolError` if the client asks for anything else.
class HandleTable {
 public:
  bool full() const { return buffers_.size() + streams_.size() >= wire::max_handles; }

  /// It cannot be used until `granted`, if there is one, has ended well, and `unfilled_bytes` have been uploaded.
  void add_buffer(std::uint64_t handle, detail::DeviceBytes bytes,
                  std::shared_ptr<detail::EventState> granted = nullptr, std::size_t unfilled_bytes = 0);
  /// Where the next `bytes` of an upload go.
  wire::ReceiveBuffer fill(std::uint64_t handle, std::size_t bytes);
  /// Follows `fill`, once the bytes have landed.
  void filled(std::uint64_t handle, std::span<const std::byte> piece);
  /// The slice as a kernel's argument of this type.
  detail::DeviceBytes resolve(const wire::Slice& slice, const detail::Parameter& parameter);

  /// Null for 0. Opens a stream that it does not know.
  std::shared_ptr<detail::StreamHandle> stream(std::uint64_t handle, detail::Backend& device);

  /// A handle that names nothing is no harm here.
  void drop(std::uint64_t handle);

 private:
  struct BufferEntry {
    detail::DeviceBytes bytes;
    std::shared_ptr<detail::EventState> granted;
    std::size_t unfilled_bytes = 0;
  };

  BufferEntry& granted_buffer(std::uint64_t handle);

  std::map<std::uint64_t, BufferEntry> buffers_;
  std::map<std::uint64_t, std::shared_ptr<detail::StreamHandle>> streams_;
};

}  // namespace yoke::remote
