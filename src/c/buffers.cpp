// The buffer and transfer functions of yoke.h.

#include <fmt/format.h>

#include "c/handles.hpp"
#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"

namespace yoke::c {
namespace {

/// Result storage that makes a download write directly into the caller's array.
class CallerArrayStorage final : public detail::ResultStorage {
 public:
  explicit CallerArrayStorage(std::span<std::byte> array) : array_(array) {}

  std::span<std::byte> resize(std::size_t bytes) override { return array_.first(std::min(bytes, array_.size())); }

 private:
  std::span<std::byte> array_;
};

/// Returns the buffer's bytes. Throws `InvalidArgument` unless it has `size` elements of `type`.
const Buffer<std::byte>& checked_buffer(const yoke_buffer* buffer, yoke_type type, std::size_t size) {
  if (are_alike(non_null(buffer, "the buffer")->type, type) && yoke_buffer_size(buffer) == size) return buffer->bytes;
  throw InvalidArgument(fmt::format("the buffer has {} of {}, and the other side {} of {}; they must be alike",
                                    yoke_buffer_size(buffer), type_name(buffer->type), size, type_name(type)));
}

}  // namespace

extern "C" {

YOKE_API yoke_status yoke_allocate(const yoke_device* device, yoke_type type, size_t size, yoke_buffer** buffer) {
  return return_handle(buffer, [&] {
    const std::size_t bytes = detail::saturating_multiply(size, element_bytes(type));
    return YokeBuffer{non_null(device, "the device")->device.allocate<std::byte>(bytes), type};
  });
}

YOKE_API yoke_status yoke_upload(const yoke_device* device, yoke_type type, const void* elements, size_t size,
                                 yoke_buffer** buffer) {
  return return_handle(buffer, [&] {
    return YokeBuffer{non_null(device, "the device")->device.upload(host_bytes(type, elements, size)), type};
  });
}

YOKE_API yoke_status yoke_slice(const yoke_buffer* whole, size_t first, size_t size, yoke_buffer** part) {
  return return_handle(part, [&] {
    const yoke_type type = non_null(whole, "the buffer")->type;
    return YokeBuffer{Buffer<std::byte>(detail::slice(whole->bytes.erased(), first, size, element_bytes(type))), type};
  });
}

YOKE_API size_t yoke_buffer_size(const yoke_buffer* buffer) {
  return buffer ? buffer->bytes.size() / element_bytes(buffer->type) : 0;
}

YOKE_API void yoke_buffer_free(yoke_buffer* buffer) { delete buffer; }

YOKE_API yoke_status yoke_write(const yoke_queue* queue, yoke_type type, const void* elements, size_t size,
                                const yoke_buffer* destination, yoke_event** event) {
  return return_optional_event(event, [&] {
    const Buffer<std::byte>& buffer = checked_buffer(destination, type, size);
    const std::span<const std::byte> source = host_bytes(type, elements, size);
    return YokeEvent{non_null(queue, "the queue")->queue().write(std::vector(source.begin(), source.end()), buffer)};
  });
}

YOKE_API yoke_status yoke_read(const yoke_queue* queue, const yoke_buffer* source, yoke_type type, void* elements,
                               size_t size) {
  return as_status([&] {
    detail::Call call = detail::download_kernel(checked_buffer(source, type, size)).erased();
    const std::size_t bytes = host_bytes(type, elements, size).size();
    call.result = std::make_shared<CallerArrayStorage>(std::span(static_cast<std::byte*>(elements), bytes));
    non_null(queue, "the queue")->queue().run(Task<void>(std::move(call)));
  });
}

YOKE_API yoke_status yoke_download(const yoke_queue* queue, const yoke_buffer* source, yoke_event** event) {
  return return_handle(event, [&] {
    const YokeBuffer& buffer = *non_null(source, "the buffer");
    return submit(non_null(queue, "the queue")->queue(), detail::download_kernel(buffer.bytes).erased(), buffer.type);
  });
}

YOKE_API yoke_status yoke_clear_failure(const yoke_queue* queue, const yoke_buffer* buffer) {
  return as_status([&] { non_null(queue, "the queue")->queue().clear_failure(non_null(buffer, "the buffer")->bytes); });
}

YOKE_API yoke_status yoke_copy(const yoke_queue* queue, const yoke_buffer* source, const yoke_buffer* destination,
                               yoke_event** event) {
  return return_optional_event(event, [&] {
    const YokeBuffer& from = *non_null(source, "the source");
    const Buffer<std::byte>& to = checked_buffer(destination, from.type, yoke_buffer_size(source));
    return YokeEvent{non_null(queue, "the queue")->queue().copy(from.bytes, to)};
  });
}
}

}  // namespace yoke::c
