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

/// A type whose bytes mean the same on any device.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_const_v<T> && alignof(T) <= 64;

namespace detail {

/// Throws `InvalidArgument` unless the elements lie within `whole`.
YOKE_API DeviceBytes slice(const DeviceBytes& whole, std::size_t first, std::size_t count, std::size_t element_bytes);

/// Counts the tasks that use a piece of the caller's memory.
class YOKE_API Loan {
 public:
  Loan();
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  std::shared_ptr<const void> token() const;

 private:
  std::shared_ptr<EventState> returned_;
  std::shared_ptr<const void> token_;
};

}  // namespace detail

/// A handle to device memory. Copies share the memory, any thread may use them, and it stays resident until the last
/// handle and the last task that uses it have gone. It starts on a 64-byte boundary.
template <Plain T>
class Buffer {
 public:
  /// Refers to nothing; a task that is given it is refused.
  Buffer() = default;
  explicit Buffer(detail::DeviceBytes bytes) : bytes_(std::move(bytes)) {}

  std::size_t size() const { return bytes_.size / sizeof(T); }

  /// A handle to part of the same memory. Tasks on disjoint slices may run side by side.
  ///
  /// Throws `InvalidArgument` if the part reaches past the end.
  Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(detail::slice(bytes_, first, count, sizeof(T)));
  }

  const detail::DeviceBytes& erased() const { return bytes_; }

 private:
  detail::DeviceBytes bytes_;
};

/// Lends host memory to tasks without copying it. Leave the memory unchanged while the guard lives.
///
/// The destructor waits until no task refers to the memory, so a `Task` value made from the guard must go first. For
/// that reason, making a guard inside a kernel or callback throws `InvalidOperation`.
template <Plain T>
class Borrowed {
 public:
  explicit Borrowed(std::span<const T> memory) : memory_(memory) {}

  detail::HostBytes erased() const { return {loan_.token(), std::as_bytes(memory_)}; }

 private:
  std::span<const T> memory_;
  detail::Loan loan_;
};

/// Host data that travels with a task: a vector that it takes over, or borrowed memory.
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
