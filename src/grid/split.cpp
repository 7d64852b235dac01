#include "grid/split.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "core/saturating.hpp"

namespace yoke::grid::detail {
namespace {

/// This limit leaves enough bits to add shadows and to count bytes without overflow.
constexpr Index max_points = Index{1} << 56;

Box4 box_of(std::span<const Index> extents) {
  Box4 box{.end = {1, 1, 1, 1}};
  std::size_t points = 1;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    box.end[max_axes - extents.size() + axis] = extents[axis];
    points = yoke::detail::saturating_multiply(points, std::max<Index>(extents[axis], 1));
  }
  if (std::ranges::min(extents) < 0 || points > max_points) {
    throw InvalidArgument(
        fmt::format("a layout of {} is refused; no extent may be negative, and the limit is 2^56 points",
                    fmt::join(extents, " x ")));
  }
  return box;
}

void check_axis(std::size_t axis, std::size_t axes) {
  if (axis >= axes) throw InvalidArgument(fmt::format("a layout of {} axes has no axis {}", axes, axis));
}

/// Divides `box` by recursive bisection, and appends one box for each weight.
void bisect(const Box4& box, std::span<const double> weights, const Axes& axes, std::vector<Box4>& boxes) {
  if (weights.size() <= 1) {
    boxes.insert(boxes.end(), weights.size(), box);
    return;
  }
  const auto lower = weights.first(weights.size() / 2);
  const auto upper = weights.subspan(lower.size());
  const long double below = std::accumulate(lower.begin(), lower.end(), 0.0L);
  const long double above = std::accumulate(upper.begin(), upper.end(), 0.0L);
  const std::size_t axis = std::ranges::max(axes, {}, [&](std::size_t each) { return box.extent(each); });
  // The cut is rounded down. The small addend keeps rounding errors in the weights from moving it by a whole index.
  const long double length = below == 0 ? 0 : box.extent(axis) * (below / (below + above)) + 1e-6L;
  const Index cut = box.begin[axis] + std::min(static_cast<Index>(length), box.extent(axis));
  bisect(box.with(axis, box.begin[axis], cut), lower, axes, boxes);
  bisect(box.with(axis, cut, box.end[axis]), upper, axes, boxes);
}

std::vector<Box4> cut_by_weight(const Machine& machine, const Box4& box, const Axes& axes) {
  const GridContext& context = *machine.erased();
  const auto shares_of = [&](unsigned rank) {
    return machine.shares().subspan(context.first_parts[rank],
                                    context.first_parts[rank + 1] - context.first_parts[rank]);
  };
  std::vector<double> rank_shares;
  for (unsigned rank = 0; rank < context.ranks(); ++rank) {
    rank_shares.push_back(std::accumulate(shares_of(rank).begin(), shares_of(rank).end(), 0.0));
  }
  std::vector<Box4> of_ranks;
  bisect(box, rank_shares, axes, of_ranks);
  std::vector<Box4> of_parts;
  for (unsigned rank = 0; rank < context.ranks(); ++rank) bisect(of_ranks[rank], shares_of(rank), axes, of_parts);
  return of_parts;
}

}  // namespace

Index cut_following(const Follow& follow, Index cut, Index base_extent, Index extent) {
  if (cut == 0 || cut == base_extent) return cut == 0 ? 0 : extent;
  return std::clamp<Index>(-floor_quotient(follow.offset - cut, follow.stride), 0, extent);
}

SplitPtr split(const Machine& machine, std::span<const Index> extents, const Axes& axes) {
  Split made{
      machine, extents.size(), box_of(extents), {}, std::make_shared<AlignmentGroup>(AlignmentGroup{axes.empty()})};
  Axes padded_axes;
  for (const std::size_t axis : axes) {
    check_axis(axis, made.axes);
    padded_axes.push_back(made.first_axis() + axis);
    made.split_axes[padded_axes.back()] = true;
  }
  if (axes.empty()) {
    made.subdomains.assign(machine.shares().size(), {.owned = made.box, .primary = false});
    made.subdomains[0].primary = true;
  } else {
    for (const Box4& box : cut_by_weight(machine, made.box, padded_axes)) {
      made.subdomains.push_back({.owned = box, .idle = box.empty()});
    }
  }
  return std::make_shared<const Split>(std::move(made));
}

SplitPtr split_into(const Machine& machine, std::span<const Index> extents, std::span<const Box4> boxes) {
  if (boxes.size() != machine.shares().size()) {
    throw InvalidArgument(fmt::format("there are {} boxes for {} devices", boxes.size(), machine.shares().size()));
  }
  Split made{machine, extents.size(), box_of(extents)};
  made.alignment_group = std::make_shared<AlignmentGroup>(
      AlignmentGroup{std::ranges::all_of(boxes, [&](const Box4& box) { return box == made.box; })});
  Index covered = 0;
  for (const Box4& box : boxes) {
    made.check_within(box, "a device's box");
    const bool primary = std::ranges::none_of(
        made.subdomains, [&](const Subdomain& earlier) { return earlier.primary && !(earlier.owned & box).empty(); });
    made.subdomains.push_back({box.empty() ? Box4{} : box, box.empty(), primary});
    if (primary) covered += box.size();
    for (std::size_t axis = 0; axis < max_axes && !box.empty(); ++axis) {
      if (box.extent(axis) < made.box.extent(axis)) made.split_axes[axis] = true;
    }
  }
  if (covered != made.box.size()) {
    throw InvalidArgument(
        fmt::format("the devices' boxes cover {} of the layout's {} points", covered, made.box.size()));
  }
  return std::make_shared<const Split>(std::move(made));
}

SplitPtr align(const Split& base, std::span<const Index> extents, std::span<const Follow> axes) {
  Split made{base.machine, extents.size(), box_of(extents), base.subdomains, base.alignment_group};
  if (base.box.empty()) throw InvalidArgument("nothing can be aligned with a layout that has no points");
  std::array<bool, max_axes> followed{};
  for (const Follow& follow : axes) {
    if (!follow.axis) continue;
    check_axis(*follow.axis, base.axes);
    if (std::exchange(followed[base.first_axis() + *follow.axis], true)) {
      throw InvalidArgument(fmt::format("two axes follow axis {}; only one may", *follow.axis));
    }
    if (follow.stride < 1 || follow.offset > max_points || follow.offset < -max_points) {
      throw InvalidArgument(
          fmt::format("an axis follows with stride {} and offset {}; the stride must be positive, and "
                      "the offset within 2^56",
                      follow.stride, follow.offset));
    }
  }
  for (Subdomain& subdomain : made.subdomains) {
    const Box4 base_box = std::exchange(subdomain.owned, made.box);
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      if (!followed[axis] && (base_box.begin[axis] > 0 || base_box.extent(axis) == 0)) subdomain.primary = false;
    }
    for (std::size_t axis = made.first_axis(); axis < max_axes; ++axis) {
      const Follow& follow = axes[axis - made.first_axis()];
      if (!follow.axis) continue;
      const std::size_t base_axis = base.first_axis() + *follow.axis;
      made.split_axes[axis] = base.split_axes[base_axis];
      const auto cut = [&](Index at) { return cut_following(follow, at, base.box.end[base_axis], made.box.end[axis]); };
      subdomain.owned = subdomain.owned.with(axis, cut(base_box.begin[base_axis]), cut(base_box.end[base_axis]));
    }
    if (subdomain.idle) subdomain.owned = {};
  }
  made.is_aligned = true;
  if (axes[0].axis == 0) {
    made.first_axis_base = std::make_shared<const Split>(base);
    made.first_axis_follow = axes[0];
  }
  return std::make_shared<const Split>(std::move(made));
}

const Machine& machine_of(const Split& split) { return split.machine; }

std::vector<Box4> boxes_of(const Split& split) {
  std::vector<Box4> boxes;
  for (const Subdomain& subdomain : split.subdomains) boxes.push_back(subdomain.owned);
  return boxes;
}

std::string Split::text_of(const Point4& point) const {
  return fmt::format("({})", fmt::join(std::span(point).last(axes), ", "));
}

std::string Split::text_of(const Box4& part) const {
  std::vector<std::string> ranges;
  for (std::size_t axis = first_axis(); axis < max_axes; ++axis) {
    ranges.push_back(fmt::format("[{}, {})", part.begin[axis], part.end[axis]));
  }
  return fmt::format("{}", fmt::join(ranges, " x "));
}

void Split::check_within(const Box4& part, std::string_view what) const {
  bool is_empty = false;
  for (std::size_t axis = 0; axis < max_axes; ++axis) is_empty = is_empty || part.end[axis] <= part.begin[axis];
  if (is_empty || (part & box) == part) return;
  throw InvalidArgument(fmt::format("{} {} reaches beyond the layout's {}", what, text_of(part), text_of(box)));
}

}  // namespace yoke::grid::detail
