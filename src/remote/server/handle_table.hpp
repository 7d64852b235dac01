#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/backend.hpp"
#include "wire/inbox.hpp"

namespace yoke::remote {

/// Maps one client's handles to its buffers and streams, which are all that the client can reach. The functions throw
/// `ProtocolError` if the client asks for anything else.
class HandleTable {
 public:
  /// Limits the number of handles, so that the server's bookkeeping for them stays within the client's quota.
  explicit HandleTable(std::size_t quota_bytes = 0);

  std::size_t capacity() const { return capacity_; }
  bool full() const { return buffers_.size() + streams_.size() >= capacity_; }
  /// Returns the error for a request that finds the table full.
  detail::FailurePtr shortage() const;

  /// Adds a buffer. It cannot be used until `granted`, if given, has succeeded and `unfilled_bytes` have been uploaded.
  void add_buffer(std::uint64_t handle, detail::DeviceBytes bytes,
                  std::shared_ptr<detail::EventState> granted = nullptr, std::size_t unfilled_bytes = 0);
  /// Returns the memory for the next `bytes` of an upload: the buffer itself if the host can write it, or else a
  /// staging block.
  wire::ReceiveBuffer upload_buffer(std::uint64_t handle, std::size_t bytes);
  /// Call this once the memory from `upload_buffer` is filled. It copies a staged piece to the device.
  void commit_upload(std::uint64_t handle, std::span<const std::byte> piece);
  /// Checks that `slice` is a valid argument for `parameter`, and returns its bytes on the device.
  detail::DeviceBytes resolve(const wire::Slice& slice, const detail::Parameter& parameter);

  /// Returns the stream with this handle, and opens one if the handle is new. Returns null for handle 0.
  std::shared_ptr<detail::StreamHandle> stream(std::uint64_t handle, detail::Backend& device);

  /// Releases a buffer or a stream. An unknown handle is ignored.
  void drop(std::uint64_t handle);

 private:
  struct BufferEntry {
    detail::DeviceBytes bytes;
    std::shared_ptr<detail::EventState> granted;
    std::size_t unfilled_bytes = 0;
  };

  BufferEntry& granted_buffer(std::uint64_t handle);

  std::size_t capacity_;
  std::map<std::uint64_t, BufferEntry> buffers_;
  std::map<std::uint64_t, std::shared_ptr<detail::StreamHandle>> streams_;
};

}  // namespace yoke::remote
