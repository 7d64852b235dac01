#pragma once

#include <cstdint>

namespace yoke {

/// `float` or `double`, where a tool offers the choice.
enum class Precision : std::uint8_t { single, full };

constexpr std::uint32_t bytes_of(Precision precision) {
  return precision == Precision::single ? sizeof(float) : sizeof(double);
}

}  // namespace yoke
