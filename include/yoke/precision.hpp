#pragma once

#include <cstdint>

namespace yoke {

/// Selects `float` (`single`) or `double` (`full`) in the tools that support both.
enum class Precision : std::uint8_t { single, full };

/// Returns the size of one number of that precision.
constexpr std::uint32_t bytes_of(Precision precision) {
  return precision == Precision::single ? sizeof(float) : sizeof(double);
}

}  // namespace yoke
