#pragma once

// Where the flow's points lie in its arrays. A *place* is a plane, a row and a column; a row holds each component in
// turn.

#include "kernels/algebra.hpp"
#include "yoke/grid.hpp"

namespace yoke::npb {

using grid::Index;
using StorageIndex = grid::Point<3>;

struct RowStorage {
  /// So that the first interior column starts a cache line.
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

  /// Of an index that is at most one beyond either end.
  constexpr Index clamped(Index index) const { return index + if_below(index, 0) - if_below(n - 1, index); }

  Index n;
  Index pitch;
};

/// A row runs along x, so vectors do, or run across the lines of another direction.
struct NaturalOrdering : RowStorage {
  using RowStorage::RowStorage;

  static constexpr Index index(const StorageIndex& p, int d) { return p[2 - d]; }
  static constexpr double one_if_interior(const StorageIndex& /*p*/) { return 1; }
  /// The places of the interior. In another arrangement, some of them may be on the boundary.
  constexpr grid::Box<3> interior() const { return {{1, 1, 1}, {n - 1, n - 1, n - 1}}; }

  /// Beyond the boundary it is some place that can be read.
  constexpr StorageIndex moved(StorageIndex p, int d, Index offset) const {
    p[2 - d] += offset;
    if (d > 0 && (offset < -1 || offset > 1)) p[2 - d] = clamped(p[2 - d]);
    return p;
  }
};

/// Row r of a plane holds the points with x + y = r, and then those with x + y = r + n. Within each of those two
/// anti-diagonals no point is another's neighbour, so vectors run along a wavefront.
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
