#pragma once

// Copy routines for the pieces of a long transfer through a ring. `memcpy` switches to faster methods for long copies,
// but it sees only one piece at a time, so it would not use them here.

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/waiting.hpp"

namespace yoke::wire {

inline constexpr std::size_t long_copy_bytes = std::size_t{32} << 10;
inline constexpr std::size_t prefetch_bytes = 256;

/// Copies `bytes`, calling `copy_line` for whole cache lines of `to`. It advances through several runs at once, because
/// the hardware prefetcher reads only a little ahead in each run and stops at every page boundary.
template <class CopyLine>
void copy_by_lines(std::byte* to, const std::byte* from, std::size_t bytes, const CopyLine& copy_line) {
  constexpr std::size_t line = detail::cache_line_bytes;
  constexpr std::size_t runs = 8;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % line;
  const std::size_t run = (bytes - head) / runs / line * line;
  const std::size_t done = head + runs * run;
  std::memcpy(to, from, head);
  for (std::size_t start = head; start < head + run; start += line) {
    for (std::size_t at = start; at < done; at += run) {
      __builtin_prefetch(from + at + prefetch_bytes);
      copy_line(to + at, from + at);
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
}

inline void copy_into_ring(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes < long_copy_bytes) return static_cast<void>(std::memcpy(to, from, bytes));
  copy_by_lines(to, from, bytes, [](std::byte* line, const std::byte* source) {
    __builtin_prefetch(line + prefetch_bytes, 1);
    std::memcpy(line, source, detail::cache_line_bytes);
  });
}

/// Uses non-temporal stores for long copies, which avoids reading the cache lines that are about to be overwritten.
inline void copy_out_of_ring(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  if (bytes >= long_copy_bytes) {
    copy_by_lines(to, from, bytes, [](std::byte* line, const std::byte* source) {
      for (std::size_t at = 0; at < detail::cache_line_bytes; at += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(line + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + at)));
      }
    });
    return _mm_sfence();
  }
#endif
  std::memcpy(to, from, bytes);
}

}  // namespace yoke::wire
