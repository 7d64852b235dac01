#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/detail/erased.hpp"
#include "yoke/export.h"

namespace yoke {

/// A type that can be copied between devices byte by byte. Buffers and kernel parameters require it.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_const_v<T> && alignof(T) <= 64;

namespace detail {

/// Returns `count` elements of `whole`, starting at `first`. Throws `InvalidArgument` if they reach past its end.
YOKE_API DeviceBytes slice(const DeviceBytes& whole, std::size_t first, std::size_t count, std::size_t element_bytes);

/// Tracks the tasks that use borrowed host memory. Each task holds a copy of `token()`, and the destructor blocks until
/// all copies have been destroyed.
class YOKE_API BorrowTracker {
 public:
  BorrowTracker();
  BorrowTracker(const BorrowTracker&) = delete;
  BorrowTracker& operator=(const BorrowTracker&) = delete;
  ~BorrowTracker();

  std::shared_ptr<const void> token() const;

 private:
  std::shared_ptr<EventState> returned_;
  std::shared_ptr<const void> token_;
};

}  // namespace detail

/// A handle to an array in a device's memory. Get one from `Device::allocate` or `Device::upload`.
///
/// Copies of the handle share the memory, and any thread may use them. The memory is freed when no handle and no
/// unfinished task refers to it. An allocation starts on a 64-byte boundary.
template <Plain T>
class Buffer {
 public:
  /// Makes a null handle. Submitting a task with it throws `InvalidArgument`.
  Buffer() = default;
  explicit Buffer(detail::DeviceBytes bytes) : bytes_(std::move(bytes)) {}

  /// Returns the number of elements.
  std::size_t size() const { return bytes_.size / sizeof(T); }

  /// Returns a handle to `count` elements of the same memory, starting at `first`. Tasks on disjoint slices may run
  /// concurrently.
  ///
  /// Throws `InvalidArgument` if the slice reaches past the end.
  Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(detail::slice(bytes_, first, count, sizeof(T)));
  }

  const detail::DeviceBytes& erased() const { return bytes_; }

 private:
  detail::DeviceBytes bytes_;
};

/// A guard that lets tasks read the caller's host memory without a copy. Do not change the memory while the guard
/// exists.
///
/// The destructor blocks until no task refers to the memory, so destroy any `Task` made from the guard first. Kernels
/// and callbacks must not block, so constructing a guard inside one throws `InvalidOperation`.
template <Plain T>
class Borrowed {
 public:
  explicit Borrowed(std::span<const T> memory) : memory_(memory) {}

  detail::HostBytes erased() const { return {tracker_.token(), std::as_bytes(memory_)}; }

 private:
  std::span<const T> memory_;
  detail::BorrowTracker tracker_;
};

/// Host data that is sent with a task. It converts implicitly from a vector, which it takes over, or from a `Borrowed`
/// guard.
template <Plain T>
class HostData {
 public:
  HostData(std::vector<T>&& elements) {
    auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
    bytes_.bytes = std::as_bytes(std::span(*owner));
    bytes_.owner = std::move(owner);
  }
  HostData(const Borrowed<T>& borrowed) : bytes_(borrowed.erased()) {}

  detail::HostBytes erased() && { return std::move(bytes_); }

 private:
  detail::HostBytes bytes_;
};

}  // namespace yoke
