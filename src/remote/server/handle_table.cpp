#include "remote/server/handle_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/event_state.hpp"

namespace yoke::remote {

using wire::ProtocolError;

HandleTable::HandleTable(std::size_t quota_bytes) {
  constexpr std::size_t bytes_per_handle = 1024;
  constexpr std::size_t min_handles = 256;
  capacity_ = std::clamp(quota_bytes / bytes_per_handle, min_handles, wire::max_handles);
}

detail::FailurePtr HandleTable::shortage() const {
  return detail::make_failure(ErrorCode::out_of_memory,
                              fmt::format("a client may have {} buffers and streams; drop some", capacity_));
}

void HandleTable::add_buffer(std::uint64_t handle, detail::DeviceBytes bytes,
                             std::shared_ptr<detail::EventState> granted, std::size_t unfilled_bytes) {
  if (!buffers_.emplace(handle, BufferEntry{std::move(bytes), std::move(granted), unfilled_bytes}).second) {
    throw ProtocolError(fmt::format("there is a buffer {} already", handle));
  }
}

HandleTable::BufferEntry& HandleTable::granted_buffer(std::uint64_t handle) {
  const auto found = buffers_.find(handle);
  const auto succeeded = [](const auto& event) { return !event || (event->ended() && !event->failure()); };
  if (found == buffers_.end() || !succeeded(found->second.granted)) {
    throw ProtocolError(fmt::format("this client has no buffer {}", handle));
  }
  return found->second;
}

wire::ReceiveBuffer HandleTable::upload_buffer(std::uint64_t handle, std::size_t bytes) {
  BufferEntry& buffer = granted_buffer(handle);
  if (bytes > buffer.unfilled_bytes) throw ProtocolError(fmt::format("an upload overruns buffer {}", handle));
  if (const std::span<std::byte> memory = buffer.bytes.handle->host_memory(); !memory.empty()) {
    return {buffer.bytes.handle, memory.last(buffer.unfilled_bytes).first(bytes)};
  }
  const auto block = std::make_shared<detail::Block>(bytes, detail::Block::Contents::any);
  return {block, block->bytes()};
}

void HandleTable::commit_upload(std::uint64_t handle, std::span<const std::byte> piece) {
  BufferEntry& buffer = granted_buffer(handle);
  detail::BufferHandle& memory = *buffer.bytes.handle;
  if (memory.host_memory().empty()) memory.fill(buffer.bytes.size - buffer.unfilled_bytes, piece);
  buffer.unfilled_bytes -= piece.size();
}

detail::DeviceBytes HandleTable::resolve(const wire::Slice& slice, const detail::Parameter& parameter) {
  const BufferEntry& buffer = granted_buffer(slice.buffer());
  const auto refusal = [&](std::string_view reason) {
    return ProtocolError(fmt::format("buffer {} {}", slice.buffer(), reason));
  };
  // The part that has not been uploaded yet may still hold another client's data.
  if (buffer.unfilled_bytes > 0) throw refusal("has not been uploaded whole");
  if (parameter.role != detail::Role::in && buffer.bytes.handle->read_only)
    throw refusal("is published, and so read-only");
  if (slice.offset() > buffer.bytes.size || slice.size() > buffer.bytes.size - slice.offset()) {
    throw refusal(fmt::format("has {} bytes, and not {} from {}", buffer.bytes.size, slice.size(), slice.offset()));
  }
  const std::size_t offset = buffer.bytes.offset + slice.offset();
  if (offset % parameter.element_bytes != 0 || slice.size() % parameter.element_bytes != 0)
    throw refusal("is cut within an element");
  return {buffer.bytes.handle, offset, slice.size()};
}

std::shared_ptr<detail::StreamHandle> HandleTable::stream(std::uint64_t handle, detail::Backend& device) {
  if (handle == 0) return nullptr;
  if (const auto found = streams_.find(handle); found != streams_.end()) return found->second;
  if (full()) throw ProtocolError(fmt::format("a client may have {} buffers and streams, and no more", capacity_));
  return streams_[handle] = device.open_stream();
}

void HandleTable::drop(std::uint64_t handle) {
  buffers_.erase(handle);
  streams_.erase(handle);
}

}  // namespace yoke::remote
