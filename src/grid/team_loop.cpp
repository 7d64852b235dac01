#include "grid/team_loop.hpp"

#include <algorithm>

#include "grid/pipeline.hpp"

namespace yoke::grid::detail {
namespace {

/// Into how many pieces an axis is worth cutting.
std::size_t useful_cuts(const Box4& box, std::size_t axis) {
  constexpr Index shortest_row = 32;
  return std::max<Index>(axis == fastest_axis ? box.extent(axis) / shortest_row : box.extent(axis), 1);
}

}  // namespace

void TeamLoop::run(Team& team, std::size_t collapse_end, std::byte* record) const {
  for (unsigned member = 0; member < team.size(); ++member) std::ranges::fill(team.scratch(member), std::byte{});
  if (team.size() == 1) {
    run_box(piece.box, team.scratch(0).data());
  } else if (piece.orders == Orders{}) {
    run_collapsed(team, collapse_end);
  } else {
    run_ordered(team);
  }
  for (unsigned member = 0; record && member < team.size(); ++member) {
    program.handlers.merge(record, team.scratch(member).data());
  }
}

void TeamLoop::run_box(const Box4& box, std::byte* record) const {
  const Handlers& handlers = program.handlers;
  const auto handler = is_directed(piece.orders[fastest_axis]) ? handlers.point_by_point : handlers.vectorised;
  const Piece all{box, piece.orders, piece.whole, piece.band};
  Piece sheet = all;
  for (Index first = 0; first < box.extent(0); ++first) {
    for (Index second = 0; second < box.extent(1); ++second) {
      const Index a = all.index(0, first);
      const Index b = all.index(1, second);
      sheet.box = box.with(0, a, a + 1).with(1, b, b + 1);
      handler(program.body.get(), sheet, frames, record);
    }
  }
}

void TeamLoop::run_collapsed(Team& team, std::size_t collapse_end) const {
  Box4 collapsed = piece.box;
  for (std::size_t axis = collapse_end; axis < max_axes; ++axis) collapsed = collapsed.with(axis, 0, 1);
  const std::size_t last = collapse_end - 1;
  team.run([&](unsigned member) {
    const Index end = even_cut(collapsed.size(), member + 1, team.size());
    for (Index place = even_cut(collapsed.size(), member, team.size()); place < end;) {
      const Point4 first = point_at(collapsed, place);
      const Index length = std::min(end - place, collapsed.end[last] - first[last]);
      Box4 box = piece.box.with(last, first[last], first[last] + length);
      for (std::size_t axis = 0; axis < last; ++axis) box = box.with(axis, first[axis], first[axis] + 1);
      run_box(box, team.scratch(member).data());
      place += length;
    }
  });
}

void TeamLoop::run_ordered(Team& team) const {
  const auto cuts = [&](std::size_t axis) {
    return piece.orders[axis] == Order::uncut ? 1 : useful_cuts(piece.box, axis);
  };
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    if (piece.orders[axis] == Order::any && cuts(axis) >= team.size()) {
      return team.run([&](unsigned member) {
        run_box(block_in_order(piece, axis, member, team.size()).box, team.scratch(member).data());
      });
    }
    if (cuts(axis) > 1) axes.push_back(axis);
  }
  if (axes.size() < 2) return run_box(piece.box, team.scratch(0).data());

  // Enough tiles that filling and draining the pipeline is a small part of the time.
  const std::size_t rows = std::min<std::size_t>(cuts(axes[0]), std::size_t{4} * team.size());
  const std::size_t columns = std::min<std::size_t>(cuts(axes[1]), std::size_t{4} * team.size());
  team.wavefront(rows, columns, [&](std::size_t row, std::size_t column, unsigned member) {
    const Piece tile = block_in_order(block_in_order(piece, axes[0], row, rows), axes[1], column, columns);
    run_box(tile.box, team.scratch(member).data());
  });
}

}  // namespace yoke::grid::detail
