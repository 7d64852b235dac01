#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/grid/box.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::grid {

/// The axes to split along.
using Axes = std::vector<std::size_t>;
/// Along none: every device has all points.
inline const Axes replicated{};

/// How one axis of a layout lies to another layout: index i goes where `stride * i + offset` of that one's `axis` is,
/// or where its nearest end is. Without an `axis`, it is not split.
struct Follow {
  std::optional<std::size_t> axis;
  Index stride = 1;
  Index offset = 0;
};

namespace detail {

struct Split;
using SplitPtr = std::shared_ptr<const Split>;

SplitPtr split(const Machine& machine, std::span<const Index> extents, const Axes& axes);
SplitPtr align(const Split& base, std::span<const Index> extents, std::span<const Follow> axes);
const Machine& machine_of(const Split& split);
std::vector<Box4> boxes_of(const Split& split);

}  // namespace detail

/// Which device owns which points of a box that starts at 0. It holds no data. All its functions are local.
template <std::size_t N>
class Layout {
 public:
  /// Cuts the box in two by weight, along the longest of `axes`, and so on: first between ranks, and then between each
  /// rank's devices. A device may be left with no point.
  Layout(const Machine& machine, const Point<N>& extents, const Axes& axes = {0})
      : Layout(detail::split(machine, extents, axes), extents) {}

  /// A layout whose points lie with those of this one. It is replicated over the split axes that none of its own
  /// follows.
  template <std::size_t M = N>
  Layout<M> aligned(const std::type_identity_t<Point<M>>& extents,
                    const std::type_identity_t<std::array<Follow, M>>& axes) const {
    return Layout<M>(detail::align(*split_, extents, axes), extents);
  }

  const Machine& machine() const { return detail::machine_of(*split_); }
  Box<N> box() const { return {{}, extents_}; }

  /// The points of each device, in the order of `Machine::shares`.
  std::vector<Box<N>> boxes() const {
    std::vector<Box<N>> all;
    for (const detail::Box4& box : detail::boxes_of(*split_)) all.push_back(detail::unpadded<N>(box));
    return all;
  }

  const detail::SplitPtr& erased() const { return split_; }

 private:
  template <std::size_t>
  friend class Layout;

  Layout(detail::SplitPtr split, const Point<N>& extents) : split_(std::move(split)), extents_(extents) {}

  detail::SplitPtr split_;
  Point<N> extents_;
};

}  // namespace yoke::grid
