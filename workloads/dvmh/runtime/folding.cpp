#include "runtime/folding.hpp"

namespace yoke::dvmh {

using grid::detail::Box4;

Folding::Folding(IndexBox whole, const std::vector<bool>& is_cut) : whole_(std::move(whole)) {
  std::size_t excess = whole_.size() - std::min(whole_.size(), grid::max_axes);
  std::size_t axis = grid::detail::fastest_axis;
  Index stride = 1;
  for (std::size_t dimension = 0; dimension < whole_.size(); ++dimension) {
    axes_.push_back(axis);
    strides_.push_back(stride);
    const bool folds = excess > 0 && !is_cut[dimension];
    stride = folds ? stride * whole_[dimension].size() : 1;
    --(folds ? excess : axis);
  }
}

std::vector<Index> Folding::extents() const {
  const Box4 box = around(whole_);
  return {box.end.begin() + static_cast<std::ptrdiff_t>(axes_.back()), box.end.end()};
}

Box4 Folding::around(const IndexBox& box) const {
  if (is_empty(box)) return {};
  Box4 made{.end = {1, 1, 1, 1}};
  for (std::size_t at = 0; at < box.size(); ++at)
    made = made.with(axes_[at], box[at].low * strides_[at], (box[at].high + 1) * strides_[at]);
  return made;
}

Range Folding::range_in(const Box4& box, std::size_t dimension) const {
  if (is_folded(dimension)) return whole_[dimension];
  return {box.begin[axes_[dimension]] / strides_[dimension], box.end[axes_[dimension]] / strides_[dimension] - 1};
}

std::vector<Box4> Folding::pieces_of(IndexBox box) const {
  if (is_empty(box)) return {};
  Box4 made{.end = {1, 1, 1, 1}};
  bool is_whole_so_far = true;
  for (std::size_t at = 0; at < box.size(); ++at) {
    const std::size_t axis = axes_[at];
    if (at == 0 || !is_folded(at - 1)) is_whole_so_far = true;
    if (!is_whole_so_far && box[at].size() > 1) {
      std::vector<Box4> all;
      for (const Range range = box[at]; box[at].low <= range.high; ++box[at].low) {
        box[at].high = box[at].low;
        for (const Box4& piece : pieces_of(box)) all.push_back(piece);
      }
      return all;
    }
    const Index begin = box[at].low * strides_[at];
    made = is_whole_so_far ? made.with(axis, begin, (box[at].high + 1) * strides_[at])
                           : made.with(axis, made.begin[axis] + begin, made.end[axis] + begin);
    is_whole_so_far = is_whole_so_far && box[at] == whole_[at];
  }
  return {made};
}

}  // namespace yoke::dvmh
