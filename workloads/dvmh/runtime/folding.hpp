#pragma once

#include "runtime/index_box.hpp"

namespace yoke::dvmh {

/// Maps the dimensions of a Fortran array to the four axes of the grid. The first dimension is the last axis. Where
/// there are too many, whole dimensions are folded into the next one.
class Folding {
 public:
  Folding() = default;
  /// At most three dimensions may be cut.
  Folding(IndexBox whole, const std::vector<bool>& is_cut);

  /// Returns the grid's extents.
  std::vector<Index> extents() const;
  /// Returns the axis of a dimension.
  std::size_t axis_of(std::size_t dimension) const { return axes_[dimension]; }
  /// Returns how far a step in a dimension goes along its axis.
  Index stride_of(std::size_t dimension) const { return strides_[dimension]; }
  /// Returns whether a dimension is folded into the next.
  bool is_folded(std::size_t dimension) const {
    return dimension + 1 < axes_.size() && axes_[dimension + 1] == axes_[dimension];
  }

  /// Returns the smallest box of the grid that holds `box`, and is whole in the folded dimensions.
  grid::detail::Box4 around(const IndexBox& box) const;
  /// Returns the range of one dimension in such a box.
  Range range_in(const grid::detail::Box4& box, std::size_t dimension) const;
  /// Returns boxes of the grid that make up exactly `box`.
  std::vector<grid::detail::Box4> pieces_of(IndexBox box) const;

 private:
  IndexBox whole_;
  std::vector<std::size_t> axes_;
  std::vector<Index> strides_;
};

}  // namespace yoke::dvmh
