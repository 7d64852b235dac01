#pragma once

#include <memory>
#include <string>
#include <vector>

#include "grid/context.hpp"
#include "yoke/grid/layout.hpp"

namespace yoke::grid::detail {

/// The points that a layout assigns to one part.
struct Subdomain {
  /// In a coarse aligned layout this box can be empty and still have a position, around which the part holds shadows.
  Box4 owned;
  /// An idle part got no points when the original layout was split, and holds nothing, not even shadows.
  bool idle = false;
  /// The primary subdomains cover the layout's box exactly once. The others are replicas, which reductions ignore.
  bool primary = true;
};

/// Identifies, by its address, a layout together with all that were derived from it by `Layout::aligned`.
struct AlignmentGroup {
  bool is_replicated;
};

/// The untyped form of a `Layout`: how a box is split between the parts.
struct Split {
  GridContext& context() const { return *machine.erased(); }
  /// Returns the padded axis that corresponds to the user's axis 0.
  std::size_t first_axis() const { return max_axes - axes; }

  /// These format a point or a box without its padding, as in "(3, 4)" and "[0, 5) x [2, 7)".
  std::string text_of(const Point4& point) const;
  std::string text_of(const Box4& part) const;
  /// Throws `InvalidArgument` unless `part` lies within the box.
  void check_within(const Box4& part, std::string_view what) const;

  Machine machine;
  std::size_t axes;
  Box4 box;
  std::vector<Subdomain> subdomains;  ///< One for each part.
  std::shared_ptr<const AlignmentGroup> alignment_group;
  /// The axes along which the layout may be cut, whether or not it is cut there on this machine.
  std::array<bool, max_axes> split_axes{};
  bool is_aligned = false;  ///< Whether the layout was derived from another.
  /// The layout whose first axis this one's first axis follows, and how. It is null if there is none.
  SplitPtr first_axis_base;
  Follow first_axis_follow;
};

/// Maps a cut of the base layout to an aligned axis: returns the first index that lies at or after `cut`.
Index cut_following(const Follow& follow, Index cut, Index base_extent, Index extent);

/// Divides and rounds towards minus infinity. The divisor must be positive.
inline Index floor_quotient(Index dividend, Index divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace yoke::grid::detail
