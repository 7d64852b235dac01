#pragma once

// The two orderings in which BT, SP and LU store the points of their cube in a grid array. Each has these functions,
// where a direction d is 0, 1 or 2, for x, y or z:
//
// - `index(p, d)` returns the coordinate along d of the point that is stored at p.
// - `moved(p, d, offset)` returns where the point `offset` further along d is stored.
// - `interior()` returns a box that holds all interior points, and possibly some of the boundary.
// - `one_if_interior(p)` returns 1 for the interior points of that box, and 0 for the others.

#include "kernels/algebra.hpp"
#include "yoke/grid.hpp"

namespace yoke::npb {

using grid::Index;
/// The plane, row and column at which a point is stored.
using StorageIndex = grid::Point<3>;

/// Loads and stores the five components of a point. A row of the array holds component 0 of all its points, then
/// component 1, and so on.
struct RowStorage {
  /// The padding before column 0, which makes the first interior column start a cache line.
  static constexpr Index margin = 7;

  constexpr explicit RowStorage(Index points) : n(points), pitch((n + 15) / 8 * 8) {}

  template <class View>
  constexpr State load(const View& array, const StorageIndex& p) const {
    const auto component = [&](Index s) { return array(p[0], p[1], p[2] + (margin + s * pitch)); };
    return {{component(0), component(1), component(2), component(3), component(4)}};
  }

  template <class View>
  constexpr void store(const View& array, const StorageIndex& p, const State& state) const {
    for_five([&](int s) { array(p[0], p[1], p[2] + (margin + s * pitch)) = state[s]; });
  }

  /// Clamps an index to [0, n). It must be at most one beyond either end.
  constexpr Index clamped(Index index) const { return index + if_below(index, 0) - if_below(n - 1, index); }

  Index n;      ///< The number of points along each side.
  Index pitch;  ///< The distance between two components of a point, in elements.
};

/// Stores the point (x, y, z) at plane z, row y and column x. BT and SP use it.
struct NaturalOrdering : RowStorage {
  using RowStorage::RowStorage;

  static constexpr Index index(const StorageIndex& p, int d) { return p[2 - d]; }
  static constexpr double one_if_interior(const StorageIndex& /*p*/) { return 1; }
  constexpr grid::Box<3> interior() const { return {{1, 1, 1}, {n - 1, n - 1, n - 1}}; }

  /// For a point beyond the boundary, the result is some location that is safe to read.
  constexpr StorageIndex moved(StorageIndex p, int d, Index offset) const {
    p[2 - d] += offset;
    if (d > 0 && (offset < -1 || offset > 1)) p[2 - d] = clamped(p[2 - d]);
    return p;
  }
};

/// Stores each plane by anti-diagonals, for LU. Row r holds the points with x + y = r, and then those with
/// x + y = r + n. No two points of one anti-diagonal are neighbours, so a sweep can be vectorised along it.
struct DiagonalOrdering : RowStorage {
  using RowStorage::RowStorage;

  constexpr Index index(const StorageIndex& p, int d) const { return d == 1 ? wrapped(p[1] - p[2]) : p[2 - d]; }
  constexpr double one_if_interior(const StorageIndex& p) const {
    return one_if_below(0, index(p, 1)) * one_if_below(index(p, 1), n - 1);
  }
  constexpr grid::Box<3> interior() const { return {{1, 0, 1}, {n - 1, n, n - 1}}; }

  constexpr StorageIndex moved(const StorageIndex& p, int d, Index offset) const {
    if (d == 2) return {clamped(p[0] + offset), p[1], p[2]};
    return {p[0], wrapped(p[1] + offset), d == 0 ? p[2] + offset : p[2]};
  }

  constexpr Index wrapped(Index row) const { return row + if_below(row, 0, n) - if_below(n - 1, row, n); }
};

}  // namespace yoke::npb
