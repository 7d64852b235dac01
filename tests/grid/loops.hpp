#pragma once

// The loops that the tests run, compiled in loops.cu for both CPUs and GPUs. Their arithmetic is in functions here, so
// that a test can also compute the expected result serially.

#include <cmath>

#include "yoke/grid.hpp"

namespace yoke::testing {

using grid::Index;
using Word = std::uint64_t;

/// Combines two words into a hash that depends on their order, so that any wrong or misplaced input changes a result.
constexpr Word hash_combine(Word a, Word b) { return (a ^ (a >> 29)) * 0x9E3779B97F4A7C15 + b; }

/// Hashes the 3 x 3 x 3 elements centred on a point.
template <class Array>
constexpr Word hash_neighbourhood(const Array& u, Index i, Index j, Index k) {
  Word all = 0;
  for (int near = 0; near < 27; ++near)
    all = hash_combine(all, u(i + near / 9 - 1, j + near / 3 % 3 - 1, k + near % 3 - 1));
  return all;
}
/// Sets each element of `to` to the hash of its neighbourhood in `from`.
void hash_neighbourhoods(const grid::Loop<3>& loop, const grid::Array<Word, 3>& from, const grid::Array<Word, 3>& to);

/// Hashes the 3 x 3 elements around a point that have its last index.
template <class Array>
constexpr Word hash_section(const Array& u, Index i, Index j, Index k) {
  Word all = 0;
  for (int near = 0; near < 9; ++near) all = hash_combine(all, u(i + near / 3 - 1, j + near % 3 - 1, k));
  return all;
}
/// Hashes an old value with three neighbouring sections, and with the middle one's own element.
constexpr Word hash_sections(Word old, Word before, Word own, Word after, Word element) {
  return hash_combine(hash_combine(hash_combine(hash_combine(old, before), own), after), element);
}
/// Adds a staged loop that hashes each element of `to` with the sections around it in `from`.
void add_staged_hash(grid::LoopChain& chain, const grid::Loop<3>& loop, const grid::Array<Word, 3>& from,
                     const grid::Array<Word, 3>& to);
/// Adds a loop over `to` that hashes each element with the section in `from` of the point whose first index is
/// `(scale * i + offset) / divisor`.
void add_scaled_hash(grid::LoopChain& chain, const grid::Array<Word, 3>& from, const grid::Array<Word, 3>& to,
                     Index scale, Index offset, Index divisor);
void add_sum(grid::LoopChain& chain, const grid::Array<Word, 3>& array, Word& total);

/// Hashes the elements up to two away along each ordered axis, and the two diagonal neighbours that are behind or ahead
/// on all ordered axes at once.
template <class Array>
constexpr Word hash_along_orders(const Array& u, const std::array<grid::Order, 3>& orders, Index i, Index j, Index k) {
  const auto step = [&](int axis) {
    return orders[axis] == grid::Order::any ? 0 : orders[axis] == grid::Order::up ? 1 : -1;
  };
  const Index a = step(0);
  const Index b = step(1);
  const Index c = step(2);
  Word all = hash_combine(u(i - a, j - b, k - c), u(i + a, j + b, k + c));
  for (Index by = -2; by <= 2; ++by)
    all = hash_combine(hash_combine(hash_combine(all, u(i + by * a, j, k)), u(i, j + by * b, k)), u(i, j, k + by * c));
  return all;
}
/// Replaces each element by `hash_along_orders`, in the given orders, and returns the sum of the new values.
Word sweep(const grid::Loop<3>& loop, const std::array<grid::Order, 3>& orders, const grid::Array<Word, 3>& array);

/// Hashes an element with one in the previous plane and two in the previous row, so each row is a wavefront.
template <class Array>
constexpr Word hash_previous_front(const Array& u, Index i, Index j, Index k) {
  return hash_combine(hash_combine(hash_combine(u(i, j, k), u(i - 1, j, k)), u(i, j - 1, k - 1)), u(i, j - 1, k + 1));
}
/// Replaces each element by `hash_previous_front`, with the last axis uncut.
void sweep_fronts(const grid::Loop<3>& loop, const grid::Array<Word, 3>& array);

/// Runs `Lines` twice along one axis. The forward sweep sets a(p) to the hash of u(p), a(p - 1) and a(p - 2). The
/// backward sweep computes the new u from a by the same recurrence, in the other direction.
void sweep_lines(std::size_t axis, const grid::Box<3>& box, const grid::Array<Word, 3>& array);

/// Adds to each element a number whose base-100 digits are its indices.
void add_indices(const grid::Loop<4>& loop, const grid::Array<std::int32_t, 4>& array);

/// Restricts `fine` to `coarse` and interpolates back, as multigrid does. Coarse point q lies on fine point 2q + 1, and
/// both arrays are periodic.
void restrict_and_prolong(const grid::Array<double, 1>& fine, const grid::Array<double, 1>& coarse);

/// The variables of `reduce`, which runs every kind of reduction in one loop.
struct Reductions {
  double sum = 0;
  double product = 1;
  double greatest = -HUGE_VAL;
  float least = INFINITY;
  grid::Point<2> max_location{-1, -1};
  grid::Point<2> min_location{-1, -1};
  std::array<std::int32_t, 2> signs{};  ///< The numbers of negative and of other elements.
};
void reduce(const grid::Loop<2>& loop, const grid::Array<double, 2>& array, Reductions& into);

}  // namespace yoke::testing
