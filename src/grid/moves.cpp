#include "grid/moves.hpp"

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

Box4 shifted(Box4 box, const Point4& by) {
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    box = box.with(axis, box.begin[axis] + by[axis], box.end[axis] + by[axis]);
  }
  return box;
}

/// Appends the moves that bring the points `wanted` from their owners to the part `to`. Their indices there are offset
/// by `shift`.
void append_moves(const Split& source, std::size_t to, const Box4& wanted, const Point4& shift,
                  std::vector<Move>& moves) {
  const GridContext& context = source.context();
  if (wanted.empty()) return;
  if (source.subdomains[to].owned.contains(wanted)) {
    if (context.is_local(to)) moves.push_back({to, to, wanted, shifted(wanted, shift)});
    return;
  }
  const std::size_t first = context.is_local(to) ? 0 : context.first_part();
  const std::size_t end = context.is_local(to) ? source.subdomains.size() : first + context.devices.size();
  for (std::size_t from = first; from < end; ++from) {
    const Box4 common = source.subdomains[from].owned & wanted;
    if (source.subdomains[from].primary && !common.empty()) moves.push_back({from, to, common, shifted(common, shift)});
  }
}

/// Does the same for a region that may lie any number of periods outside the array.
void append_periodic_moves(const Split& source, std::size_t to, const Box4& region, std::vector<Move>& moves) {
  Box4 periods;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    const Index extent = source.box.end[axis];
    periods = periods.with(axis, floor_quotient(region.begin[axis], extent),
                           floor_quotient(region.end[axis] - 1, extent) + 1);
  }
  for (Index flat_index = 0; flat_index < periods.size(); ++flat_index) {
    Point4 shift = point_at(periods, flat_index);
    Point4 back{};
    for (std::size_t axis = 0; axis < max_axes; ++axis) back[axis] = -(shift[axis] *= source.box.end[axis]);
    append_moves(source, to, shifted(region, back) & source.box, shift, moves);
  }
}

/// Calls `visit(part, region)` for each face of each part's shadows, and for the edges and corners if the array has
/// them. `sides` is the box of directions to include, where a direction is -1, 0 or 1 on each axis.
template <class Visit>
void for_each_shadow(const ArrayStorage& array, const Box4& sides, const Visit& visit) {
  for (std::size_t part = 0; part < array.held.size(); ++part) {
    const Box4& held = array.held[part];
    const Box4& owned = array.split->subdomains[part].owned;
    for (Index flat_index = 0; flat_index < sides.size() && !held.empty(); ++flat_index) {
      const Point4 side = point_at(sides, flat_index);
      const auto axes_off = max_axes - static_cast<std::size_t>(std::ranges::count(side, 0));
      Box4 region = owned;
      for (std::size_t axis = 0; axis < max_axes; ++axis) {
        if (side[axis] < 0) region = region.with(axis, held.begin[axis], owned.begin[axis]);
        if (side[axis] > 0) region = region.with(axis, owned.end[axis], held.end[axis]);
      }
      if (!region.empty() && (axes_off == 1 || (axes_off > 1 && array.shadows.corners))) visit(part, region);
    }
  }
}

}  // namespace

std::vector<Move> shadow_moves(const ArrayStorage& array) {
  std::vector<Move> moves;
  for_each_shadow(array, {{-1, -1, -1, -1}, {2, 2, 2, 2}}, [&](std::size_t part, const Box4& region) {
    append_periodic_moves(*array.split, part, region, moves);
  });
  return moves;
}

std::vector<Move> moves_from_behind(const ArrayStorage& array, const Orders& orders) {
  Box4 sides;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    sides = sides.with(axis, orders[axis] == Order::up ? -1 : 0, orders[axis] == Order::down ? 2 : 1);
  }
  std::vector<Move> moves;
  for_each_shadow(array, sides, [&](std::size_t part, const Box4& region) {
    append_moves(*array.split, part, region & array.split->box, {}, moves);
  });
  return moves;
}

std::vector<Move> moves_to(const Split& source, std::span<const Box4> wanted) {
  std::vector<Move> moves;
  for (std::size_t part = 0; part < wanted.size(); ++part) append_moves(source, part, wanted[part], {}, moves);
  return moves;
}

}  // namespace yoke::grid::detail
