#pragma once

// The structs behind the opaque handles of yoke.h, and helpers that the C functions share.

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "c/types.hpp"
#include "core/c_status.hpp"
#include "yoke/device.hpp"

/// A device, or a stream together with its device.
struct YokeQueue {
  const yoke::Queue& queue() const { return stream ? static_cast<const yoke::Queue&>(*stream) : device; }

  yoke::Device device;
  std::optional<yoke::Stream> stream;
};

/// A buffer with its element type, which C callers supply at run time.
struct YokeBuffer {
  yoke::Buffer<std::byte> bytes;
  yoke_type type = 0;
};

/// An event with the task's result and the result's element type.
struct YokeEvent {
  yoke::Event event;
  /// Null if the task has no result.
  std::shared_ptr<const yoke::detail::VectorStorage<std::vector<std::byte>>> result;
  yoke_type type = 0;
};

namespace yoke::c {

using detail::as_status;

/// Returns `pointer`. If it is null, throws an `InvalidArgument` that calls it `name`.
template <class T>
T* non_null(T* pointer, const char* name) {
  if (!pointer) throw InvalidArgument(std::string(name) + " is null");
  return pointer;
}

/// Sets `*handle` to a new handle that holds what `make` returns. If that throws, sets it to null and returns the
/// error.
template <class Handle, class Make>
yoke_status return_handle(Handle** handle, const Make& make) noexcept {
  return as_status([&] {
    *non_null(handle, "the place for the new handle") = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

/// Like `return_handle`, but `event` may be null if the caller does not want one.
template <class Make>
yoke_status return_optional_event(yoke_event** event, const Make& make) noexcept {
  return event ? return_handle(event, make) : as_status(make);
}

/// Submits `call`. `type` is the element type of its result, or 0 if it has none.
inline YokeEvent submit(const Queue& queue, detail::Call call, yoke_type type) {
  std::shared_ptr<detail::VectorStorage<std::vector<std::byte>>> result;
  if (type != 0) call.result = result = std::make_shared<decltype(result)::element_type>();
  return {queue.submit(Task<void>(std::move(call))), result, type};
}

}  // namespace yoke::c
