#pragma once

#include <memory>
#include <string>
#include <vector>

#include "grid/context.hpp"
#include "yoke/grid/layout.hpp"

namespace yoke::grid::detail {

struct Subdomain {
  /// On a coarse level it can be empty and still have a place, around which shadows lie.
  Box4 owned;
  /// It has no place, and holds nothing.
  bool idle = false;
  /// The primary portions tile the box. The others replicate points, and count in no reduction.
  bool primary = true;
};

struct AlignmentGroup {
  bool is_replicated;
};

/// The untyped form of a layout.
struct Split {
  GridContext& context() const { return *machine.erased(); }
  std::size_t first_axis() const { return max_axes - axes; }

  /// As the user writes them: "(3, 4)" and "[0, 5) x [2, 7)".
  std::string text_of(const Point4& point) const;
  std::string text_of(const Box4& part) const;
  /// Throws `InvalidArgument` unless `part` lies within the box.
  void check_within(const Box4& part, std::string_view what) const;

  Machine machine;
  std::size_t axes;
  Box4 box;
  std::vector<Subdomain> subdomains;  ///< By part.
  /// The same for layouts that are aligned with each other.
  std::shared_ptr<const AlignmentGroup> alignment_group;
  /// Those along which some machine could cut it.
  std::array<bool, max_axes> split_axes{};
};

/// Rounds down, also below zero.
inline Index floor_quotient(Index dividend, Index divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace yoke::grid::detail
