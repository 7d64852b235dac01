#pragma once

#include <cstddef>
#include <limits>

namespace yoke::detail {

// Arithmetic on sizes that come from callers. A result that overflows becomes SIZE_MAX, which exceeds every budget,
// instead of wrapping to a small number.

inline std::size_t saturating_add(std::size_t a, std::size_t b) {
  std::size_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::size_t>::max() : sum;
}

inline std::size_t saturating_multiply(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::size_t>::max() : product;
}

}  // namespace yoke::detail
