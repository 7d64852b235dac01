#pragma once

// Points and boxes of an N-dimensional index space.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace yoke::grid {

using Index = std::int64_t;

inline constexpr std::size_t max_axes = 4;

/// One index for each axis. Arrays are stored in row-major order, as in C: the last axis is contiguous in memory.
template <std::size_t N>
using Point = std::array<Index, N>;

/// A rectangular set of points. On each axis it includes `begin` and excludes `end`.
template <std::size_t N>
struct Box {
  static_assert(N >= 1 && N <= max_axes);

  Point<N> begin{};
  Point<N> end{};

  /// Returns the number of indices along an axis, which is 0 if `end` is below `begin`.
  constexpr Index extent(std::size_t axis) const { return std::max<Index>(end[axis] - begin[axis], 0); }

  /// Returns the number of points.
  constexpr Index size() const {
    Index points = 1;
    for (std::size_t axis = 0; axis < N; ++axis) points *= extent(axis);
    return points;
  }

  constexpr bool empty() const { return size() == 0; }

  /// Returns whether every point of `other` is in this box, which is true for any empty `other`.
  constexpr bool contains(const Box& other) const { return (*this & other).size() == other.size(); }

  /// Returns the box without its `width` outermost layers of points on every side.
  constexpr Box inner(Index width = 1) const {
    Box box = *this;
    for (std::size_t axis = 0; axis < N; ++axis) box = box.with(axis, begin[axis] + width, end[axis] - width);
    return box;
  }

  /// Returns a copy whose range on `axis` is [from, to).
  constexpr Box with(std::size_t axis, Index from, Index to) const {
    Box box = *this;
    box.begin[axis] = from;
    box.end[axis] = to;
    return box;
  }

  /// Returns the intersection.
  constexpr Box operator&(const Box& other) const {
    Box box;
    for (std::size_t axis = 0; axis < N; ++axis) {
      box = box.with(axis, std::max(begin[axis], other.begin[axis]), std::min(end[axis], other.end[axis]));
    }
    return box;
  }

  bool operator==(const Box&) const = default;
};

namespace detail {

// Inside the library, every point and box has four axes. One with fewer is padded with leading axes that hold only the
// index 0.

using Point4 = Point<max_axes>;
using Box4 = Box<max_axes>;
inline constexpr std::size_t fastest_axis = max_axes - 1;

template <class T, std::size_t N>
constexpr std::array<T, max_axes> padded(const std::array<T, N>& given, T filler = {}) {
  std::array<T, max_axes> all{filler, filler, filler, filler};
  for (std::size_t axis = 0; axis < N; ++axis) all[max_axes - N + axis] = given[axis];
  return all;
}

template <std::size_t N>
constexpr Box4 padded(const Box<N>& box) {
  return {padded(box.begin), padded(box.end, Index{1})};
}

template <std::size_t N>
constexpr Point<N> unpadded(const Point4& all) {
  Point<N> point{};
  for (std::size_t axis = 0; axis < N; ++axis) point[axis] = all[max_axes - N + axis];
  return point;
}

template <std::size_t N>
constexpr Box<N> unpadded(const Box4& box) {
  return {unpadded<N>(box.begin), unpadded<N>(box.end)};
}

}  // namespace detail
}  // namespace yoke::grid
