#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/export.h"
#include "yoke/grid/box.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::grid {

/// The axes along which a layout may be split between devices.
using Axes = std::vector<std::size_t>;
/// Splits along no axis, so that every device has all points.
inline const Axes replicated{};

/// Says how one axis of an aligned layout maps to the base layout; see `Layout::aligned`.
///
/// Index i goes to the device that owns index `stride * i + offset` on the base's `axis`, or the nearest end of that
/// axis if the index lies beyond it. If `axis` is empty, this axis is not split.
struct Follow {
  std::optional<std::size_t> axis;
  Index stride = 1;
  Index offset = 0;

  bool operator==(const Follow&) const = default;
};

namespace detail {

struct Split;
using SplitPtr = std::shared_ptr<const Split>;

// These are the untyped forms of `Layout`'s constructor, `of_boxes`, `aligned`, `machine` and `boxes`.
YOKE_API SplitPtr split(const Machine& machine, std::span<const Index> extents, const Axes& axes);
YOKE_API SplitPtr split_into(const Machine& machine, std::span<const Index> extents, std::span<const Box4> boxes);
YOKE_API SplitPtr align(const Split& base, std::span<const Index> extents, std::span<const Follow> axes);
YOKE_API const Machine& machine_of(const Split& split);
YOKE_API std::vector<Box4> boxes_of(const Split& split);

}  // namespace detail

/// Assigns the points of a box to the devices of a machine. The box starts at index 0 on every axis.
///
/// A layout holds no data and is cheap to copy. All its functions are local: they involve no other rank.
template <std::size_t N>
class Layout {
 public:
  /// Splits the box by recursive bisection, first between the ranks and then between each rank's devices.
  ///
  /// Each cut divides the longest of `axes` in proportion to the weights, so a device may be left with no point. Throws
  /// `InvalidArgument` for a negative extent, more than 2^56 points, or an axis that does not exist.
  Layout(const Machine& machine, const Point<N>& extents, const Axes& axes = {0})
      : Layout(detail::split(machine, extents, axes), extents) {}

  /// Returns a layout with cuts of your own. It takes one box for each entry of `Machine::shares`.
  ///
  /// A box that overlaps an earlier one is a replica. Throws `InvalidArgument` unless the others cover all points. For
  /// loops with dependences, the boxes must come from cuts that each go right through what they divide.
  static Layout of_boxes(const Machine& machine, const Point<N>& extents, std::span<const Box<N>> boxes) {
    std::vector<detail::Box4> padded;
    for (const Box<N>& box : boxes) padded.push_back(detail::padded(box));
    return {detail::split_into(machine, extents, padded), extents};
  }

  /// Returns a layout whose points are on the same devices as the corresponding points of this one.
  ///
  /// `axes` maps each axis of the new layout to one of this layout. The result is replicated along any split axis that
  /// none of them follows. Throws `InvalidArgument` if two follow the same axis, or if a stride is not positive.
  template <std::size_t M = N>
  Layout<M> aligned(const std::type_identity_t<Point<M>>& extents,
                    const std::type_identity_t<std::array<Follow, M>>& axes) const {
    return Layout<M>(detail::align(*split_, extents, axes), extents);
  }

  const Machine& machine() const { return detail::machine_of(*split_); }
  Box<N> box() const { return {{}, extents_}; }

  /// Returns the box that each device of each rank owns, in the order of `Machine::shares`.
  std::vector<Box<N>> boxes() const {
    std::vector<Box<N>> all;
    for (const detail::Box4& box : detail::boxes_of(*split_)) all.push_back(detail::unpadded<N>(box));
    return all;
  }

  /// Returns the untyped form, for the library's own use.
  const detail::SplitPtr& erased() const { return split_; }

 private:
  template <std::size_t>
  friend class Layout;

  Layout(detail::SplitPtr split, const Point<N>& extents) : split_(std::move(split)), extents_(extents) {}

  detail::SplitPtr split_;
  Point<N> extents_;
};

}  // namespace yoke::grid
