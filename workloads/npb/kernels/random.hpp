#pragma once

// The benchmarks' linear congruential generator, x(k + 1) = a x(k) mod 2^46. Since x(k + l) = a^l x(k), any thread can
// jump directly to its position in the sequence.

#include <bit>
#include <cstdint>
#include <vector>

#include "yoke/grid.hpp"

namespace yoke::npb {

/// A state of the generator, or a power of its multiplier. Only the low 46 bits matter, so products may wrap around.
using RandomState = std::uint64_t;

inline constexpr RandomState multiplier = 1220703125;

constexpr RandomState power_of(RandomState base, std::uint64_t exponent) {
  RandomState product = 1;
  for (; exponent > 0; exponent /= 2, base *= base) product *= exponent % 2 == 1 ? base : 1;
  return product;
}

/// Returns the state divided by 2^46, which is exact and lies in [0, 1).
constexpr double fraction_of(RandomState state) {
  return std::bit_cast<double>(state << 18 >> 12 | std::bit_cast<RandomState>(1.0)) - 1;
}

/// Returns a table of base^0 to base^(count - 1), replicated on every device.
inline grid::Array<RandomState, 1> powers_of(const grid::Machine& machine, RandomState base, grid::Index count) {
  std::vector<RandomState> powers{1};
  while (std::ssize(powers) < count) powers.push_back(powers.back() * base);
  grid::Array<RandomState, 1> array(grid::Layout<1>(machine, {count}, grid::replicated));
  array.write(array.box(), powers);
  return array;
}

}  // namespace yoke::npb
