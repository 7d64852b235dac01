#include <fmt/format.h>

#include "c/handles.hpp"
#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"

namespace yoke::c {
namespace {

/// Lets a download land in the caller's array.
class CallersArray final : public detail::ResultStorage {
 public:
  explicit CallersArray(std::span<std::byte> room) : room_(room) {}

  std::span<std::byte> resize(std::size_t bytes) override { return room_.first(std::min(bytes, room_.size())); }

 private:
  std::span<std::byte> room_;
};

const Buffer<std::byte>& matching(const yoke_buffer* buffer, yoke_type type, std::size_t size) {
  if (given(buffer, "the buffer")->type == type && yoke_buffer_size(buffer) == size) return buffer->bytes;
  throw InvalidArgument(fmt::format("the buffer has {} of {}, and the other side {} of {}; they must be alike",
                                    yoke_buffer_size(buffer), type_name(buffer->type), size, type_name(type)));
}

}  // namespace

extern "C" {

yoke_status yoke_allocate(const yoke_device* device, yoke_type type, size_t size, yoke_buffer** buffer) {
  return hand_out(buffer, [&] {
    const std::size_t bytes = detail::saturating_multiply(size, element_bytes(type));
    return YokeBuffer{given(device, "the device")->device.allocate<std::byte>(bytes), type};
  });
}

yoke_status yoke_upload(const yoke_device* device, yoke_type type, const void* elements, size_t size,
                        yoke_buffer** buffer) {
  return hand_out(buffer, [&] {
    return YokeBuffer{given(device, "the device")->device.upload(host_bytes(type, elements, size)), type};
  });
}

yoke_status yoke_slice(const yoke_buffer* whole, size_t first, size_t size, yoke_buffer** part) {
  return hand_out(part, [&] {
    const yoke_type type = given(whole, "the buffer")->type;
    return YokeBuffer{Buffer<std::byte>(detail::slice(whole->bytes.erased(), first, size, element_bytes(type))), type};
  });
}

size_t yoke_buffer_size(const yoke_buffer* buffer) {
  return buffer ? buffer->bytes.size() / element_bytes(buffer->type) : 0;
}

void yoke_buffer_free(yoke_buffer* buffer) { delete buffer; }

yoke_status yoke_write(const yoke_queue* queue, yoke_type type, const void* elements, size_t size,
                       const yoke_buffer* destination, yoke_event** event) {
  return hand_out_event(event, [&] {
    const Buffer<std::byte>& buffer = matching(destination, type, size);
    const std::span<const std::byte> source = host_bytes(type, elements, size);
    return YokeEvent{given(queue, "the queue")->queue().write(std::vector(source.begin(), source.end()), buffer)};
  });
}

yoke_status yoke_read(const yoke_queue* queue, const yoke_buffer* source, yoke_type type, void* elements, size_t size) {
  return as_status([&] {
    detail::Call call = detail::download_kernel(matching(source, type, size)).erased();
    const std::size_t bytes = host_bytes(type, elements, size).size();
    call.result = std::make_shared<CallersArray>(std::span(static_cast<std::byte*>(elements), bytes));
    given(queue, "the queue")->queue().run(Task<void>(std::move(call)));
  });
}

yoke_status yoke_download(const yoke_queue* queue, const yoke_buffer* source, yoke_event** event) {
  return hand_out(event, [&] {
    const YokeBuffer& buffer = *given(source, "the buffer");
    return submit(given(queue, "the queue")->queue(), detail::download_kernel(buffer.bytes).erased(), buffer.type);
  });
}

yoke_status yoke_clear_failure(const yoke_queue* queue, const yoke_buffer* buffer) {
  return as_status([&] { given(queue, "the queue")->queue().clear_failure(given(buffer, "the buffer")->bytes); });
}

yoke_status yoke_copy(const yoke_queue* queue, const yoke_buffer* source, const yoke_buffer* destination,
                      yoke_event** event) {
  return hand_out_event(event, [&] {
    const YokeBuffer& from = *given(source, "the source");
    const Buffer<std::byte>& to = matching(destination, from.type, yoke_buffer_size(source));
    return YokeEvent{given(queue, "the queue")->queue().copy(from.bytes, to)};
  });
}
}

}  // namespace yoke::c
