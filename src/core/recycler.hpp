#pragma once

// Memory for tasks. One thread makes a task and another frees it, which is the slowest case for malloc.

#include <cstddef>

#include "core/waiting.hpp"

namespace yoke::detail {

inline constexpr std::size_t recycled_block_bytes = 10 * cache_line_bytes;

/// A block on a cache line's boundary, most likely in this core's cache already.
void* take_recycled_block();
void recycle_block(void* block) noexcept;

/// For `std::allocate_shared`.
template <class T>
struct RecyclingAllocator {
  using value_type = T;

  RecyclingAllocator() = default;
  template <class Other>
  explicit RecyclingAllocator(const RecyclingAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t /*one*/) {
    static_assert(sizeof(T) <= recycled_block_bytes);
    static_assert(alignof(T) <= cache_line_bytes);
    return static_cast<T*>(take_recycled_block());
  }
  void deallocate(T* block, std::size_t /*one*/) noexcept { recycle_block(block); }

  bool operator==(const RecyclingAllocator&) const = default;
};

}  // namespace yoke::detail
