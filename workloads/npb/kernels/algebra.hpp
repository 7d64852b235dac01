#pragma once

// Linear algebra on five-vectors and 5 x 5 blocks. The compiler unrolls these loops, and then removes the operations on
// entries that it knows to be 0.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace yoke::npb {

using Vector = std::array<double, 3>;

/// The five conserved variables at a point: density, three components of momentum, and energy.
struct State : std::array<double, 5> {};
/// A 5 x 5 matrix, stored by rows.
struct Block : std::array<State, 5> {};

template <class T>
concept FiveOf = std::is_same_v<T, State> || std::is_same_v<T, Block>;

template <FiveOf T>
constexpr T operator*(double factor, const T& a) {
  return {{factor * a[0], factor * a[1], factor * a[2], factor * a[3], factor * a[4]}};
}
template <FiveOf T>
constexpr T operator+(const T& a, const T& b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]}};
}
template <FiveOf T>
constexpr T operator-(const T& a, const T& b) {
  return {{a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4]}};
}

constexpr double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr double delta(int a, int b) { return a == b ? 1 : 0; }

// Conditions on an index are written as arithmetic, because GCC does not vectorise a loop that mixes conditions that it
// can hoist out of the loop with conditions that it cannot.

/// Returns `value` if a < b, and otherwise 0.
constexpr std::int64_t if_below(std::int64_t a, std::int64_t b, std::int64_t value = 1) {
  return value & -static_cast<std::int64_t>(static_cast<std::uint64_t>(a - b) >> 63);
}
constexpr double one_if_below(std::int64_t a, std::int64_t b) {
  return std::bit_cast<double>(if_below(a, b, std::bit_cast<std::int64_t>(1.0)));
}

constexpr Block identity() {
  Block unit{};
  for (int s = 0; s < 5; ++s) unit[s][s] = 1;
  return unit;
}

/// Returns c - a b, where `b` and `c` are both five-vectors or both blocks.
template <FiveOf T>
constexpr T minus_product(T c, const Block& a, const T& b) {
  for (int row = 0; row < 5; ++row) {
    for (int column = 0; column < 5; ++column) c[row] = c[row] - a[row][column] * b[column];
  }
  return c;
}

/// Calls `step` for the indices 0 to 4. It replaces loops that GCC would not unroll before it vectorises. The index is
/// a compile-time constant, so an inner loop over a triangle has known bounds too.
template <class Step>
constexpr void for_five(const Step& step) {
  step(std::integral_constant<int, 0>());
  step(std::integral_constant<int, 1>());
  step(std::integral_constant<int, 2>());
  step(std::integral_constant<int, 3>());
  step(std::integral_constant<int, 4>());
}

/// The LU factorisation of a block. The benchmarks' blocks need no pivoting.
class LuFactors {
 public:
  constexpr explicit LuFactors(const Block& block) : lu_(block) {
    for_five([this](auto pivot) {
      lu_[pivot][pivot] = 1 / lu_[pivot][pivot];
      for (int row = pivot + 1; row < 5; ++row) {
        lu_[row][pivot] *= lu_[pivot][pivot];
        for (int column = pivot + 1; column < 5; ++column) lu_[row][column] -= lu_[row][pivot] * lu_[pivot][column];
      }
    });
  }

  /// Returns the block's inverse times `b`.
  template <FiveOf T>
  constexpr T solve(T b) const {
    for_five([&](auto row) {
      for (int column = 0; column < row; ++column) b[row] = b[row] - lu_[row][column] * b[column];
    });
    for_five([&](auto from_the_end) {
      constexpr int row = 4 - decltype(from_the_end)::value;
      for (int column = row + 1; column < 5; ++column) b[row] = b[row] - lu_[row][column] * b[column];
      b[row] = lu_[row][row] * b[row];
    });
    return b;
  }

 private:
  Block lu_;  // L below the diagonal, U above it, and the reciprocals of the pivots on it
};

}  // namespace yoke::npb
