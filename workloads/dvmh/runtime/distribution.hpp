#pragma once

// Works out which device owns which indices. This is only geometry, and all indices here start at 0.

#include <memory>
#include <span>

#include "runtime/index_box.hpp"

namespace yoke::dvmh {

/// How DISTRIBUTE cuts one dimension.
struct Format {
  enum class Kind { whole, block, multiples, sizes, weights };

  Kind kind = Kind::whole;
  std::vector<double> numbers;
};

/// The devices of all ranks in order, called parts, and the grid in which the ranks are arranged.
struct Parts {
  std::span<const double> shares;
  std::span<const std::size_t> device_counts;
  std::span<const std::size_t> rank_grid;
};

/// The index space that a DISTRIBUTE cuts. Everything aligned with it refers to it directly.
struct Distribution {
  /// Cuts `whole` among the parts. Throws `InvalidArgument` for negative sizes or weights.
  Distribution(IndexBox space, std::vector<Format> own_formats, const Parts& parts);

  IndexBox whole;
  std::vector<Format> formats;
  std::vector<IndexBox> boxes;  ///< One for each part.
};

/// Says where an element lies along one dimension of its target: at `factor * i + offset`, where i is its index in
/// `dimension`. With a factor of 0 that place is fixed.
struct AxisMap {
  std::size_t dimension = 0;
  Index factor = 0;
  Index offset = 0;
  bool is_everywhere = false;  ///< If set, every owner along the dimension has a copy.
};

/// Places an array, a template or a loop in a distribution.
struct Alignment {
  /// Returns the alignment of the distribution's own index space.
  static Alignment identical(std::shared_ptr<Distribution> distribution);
  /// Returns the alignment of something that `maps` place in this one's dimensions.
  Alignment followed_by(std::span<const AxisMap> maps) const;
  /// Returns what each part owns of `whole`. Indices that lie beyond the distribution go to its nearest end.
  std::vector<IndexBox> boxes_of(const IndexBox& whole) const;

  std::shared_ptr<Distribution> distribution;
  std::vector<AxisMap> axes;  ///< One for each dimension of the distribution.
};

}  // namespace yoke::dvmh
