#pragma once

// Loops with code for every kind of device. Each body is a function here too, so that a test can run it serially.

#include <cmath>

#include "yoke/grid.hpp"

namespace yoke::testing {

using grid::Index;
using Word = std::uint64_t;

/// Wraps around, and tells its arguments apart.
constexpr Word hash_combine(Word a, Word b) { return (a ^ (a >> 29)) * 0x9E3779B97F4A7C15 + b; }

/// Of the 27 elements around a point.
template <class Array>
constexpr Word hash_neighbourhood(const Array& u, Index i, Index j, Index k) {
  Word all = 0;
  for (int near = 0; near < 27; ++near) all = hash_combine(all, u(i + near / 9 - 1, j + near / 3 % 3 - 1, k + near % 3 - 1));
  return all;
}
void hash_neighbourhoods(const grid::Loop<3>& loop, const grid::Array<Word, 3>& from, const grid::Array<Word, 3>& to);

/// Of the elements up to two off along each axis that has an order, and of two that are off along all of those.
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
/// Also adds up the new values.
Word sweep(const grid::Loop<3>& loop, const std::array<grid::Order, 3>& orders, const grid::Array<Word, 3>& array);

/// Of three elements in the row before, for a loop whose rows are fronts.
template <class Array>
constexpr Word hash_previous_front(const Array& u, Index i, Index j, Index k) {
  return hash_combine(hash_combine(hash_combine(u(i, j, k), u(i - 1, j, k)), u(i, j - 1, k - 1)), u(i, j - 1, k + 1));
}
void sweep_fronts(const grid::Loop<3>& loop, const grid::Array<Word, 3>& array);

/// Twice, along the lines of one axis: a(p) = mixed(mixed(u(p), a(p - 1)), a(p - 2)) forward, and likewise from `a` to
/// `u` back.
void sweep_lines(std::size_t axis, const grid::Box<3>& box, const grid::Array<Word, 3>& array);

void add_indices(const grid::Loop<4>& loop, const grid::Array<std::int32_t, 4>& array);

/// Coarse point q lies on fine point 2q + 1, and both are periodic.
void restrict_and_prolong(const grid::Array<double, 1>& fine, const grid::Array<double, 1>& coarse);

struct Reductions {
  double sum = 0;
  double product = 1;
  double greatest = -HUGE_VAL;
  float least = INFINITY;
  grid::Point<2> greatest_at{-1, -1};
  grid::Point<2> least_at{-1, -1};
  std::array<std::int32_t, 2> signs{};  ///< How many are negative, and how many are not.
};
void reduce(const grid::Loop<2>& loop, const grid::Array<double, 2>& array, Reductions& into);

}  // namespace yoke::testing
