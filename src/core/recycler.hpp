#pragma once

// An allocator of fixed-size blocks for tasks. One thread creates a task and another frees it, which is the slowest
// case for malloc.

#include <cstddef>

#include "core/waiting.hpp"

namespace yoke::detail {

inline constexpr std::size_t recycled_block_bytes = 10 * cache_line_bytes;

/// Returns a block of `recycled_block_bytes` that is aligned to a cache line and probably already in this core's cache.
void* take_recycled_block();
void recycle_block(void* block) noexcept;

/// An allocator for `std::allocate_shared` that puts one object in each recycled block.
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
