#pragma once

// What the handles of yoke.h point to.

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "c/types.hpp"
#include "core/c_status.hpp"
#include "yoke/device.hpp"

struct YokeQueue {
  const yoke::Queue& queue() const { return stream ? static_cast<const yoke::Queue&>(*stream) : device; }

  yoke::Device device;
  std::optional<yoke::Stream> stream;
};

struct YokeBuffer {
  yoke::Buffer<std::byte> bytes;
  yoke_type type = 0;
};

struct YokeEvent {
  yoke::Event event;
  /// Null if the task has no result.
  std::shared_ptr<const yoke::detail::VectorStorage<std::vector<std::byte>>> result;
  yoke_type type = 0;
};

namespace yoke::c {

using detail::as_status;

/// Throws `InvalidArgument` for null.
template <class T>
T* given(T* pointer, const char* name) {
  if (!pointer) throw InvalidArgument(std::string(name) + " is null");
  return pointer;
}

/// Gives the caller a handle to what `make` returns, or null if that throws.
template <class Handle, class Make>
yoke_status hand_out(Handle** handle, const Make& make) noexcept {
  return as_status([&] {
    *given(handle, "the place for the new handle") = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

/// Likewise, but the caller need not want it.
template <class Make>
yoke_status hand_out_event(yoke_event** event, const Make& make) noexcept {
  return event ? hand_out(event, make) : as_status(make);
}

/// Submits a call whose last parameter may be a result, of elements of `type`.
inline YokeEvent submit(const Queue& queue, detail::Call call, yoke_type type) {
  std::shared_ptr<detail::VectorStorage<std::vector<std::byte>>> result;
  if (type != 0) call.result = result = std::make_shared<decltype(result)::element_type>();
  return {queue.submit(Task<void>(std::move(call))), result, type};
}

}  // namespace yoke::c
