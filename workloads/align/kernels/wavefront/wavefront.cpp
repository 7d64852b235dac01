#include "kernels/wavefront/wavefront.hpp"

#include <algorithm>

#include "kernels/wavefront/sweep.hpp"
#include "kernels/wavefront/traceback.hpp"

namespace yoke::align::kernels {
namespace {

std::size_t trace_bytes(const StripKernel& kernel, const StripGeometry& geometry) {
  return Sweeper::scratch_bytes(kernel, geometry.rows, geometry.columns) + Traceback::scratch_bytes(kernel.layout) +
         Checkpoints::nested_bytes(geometry, geometry.whole().strips.end, geometry.whole().blocks.end);
}

/// Returns the geometry with as many checkpoint cuts as fit in `bytes`. Fewer cuts take less memory and more time.
StripGeometry finest_geometry(const StripKernel& kernel, std::size_t rows, std::size_t columns, std::size_t bytes) {
  StripGeometry geometry{kernel.layout, rows, columns};
  while (geometry.cuts > 4 && trace_bytes(kernel, geometry) > bytes) geometry.cuts /= 2;
  return geometry;
}

}  // namespace

std::int32_t Wavefront::score(Codes query, Codes target, Team& team, Arena arena) const {
  const EndCell boundary = best_boundary_end(rules_, query.size(), target.size());
  if (query.empty() || target.empty()) return boundary.score;
  Sweeper sweeper({rules_, kernel_, query, target}, {kernel_.layout, query.size(), target.size()}, team, arena);
  const EndCandidates ends = sweeper.sweep(sweeper.geometry().whole(), nullptr, nullptr);
  return std::max({boundary.score, ends.peak, ends.last_column.score});
}

void Wavefront::trace(Codes query, Codes target, Team& team, Arena arena, Alignment& alignment) const {
  EndCell end = best_boundary_end(rules_, query.size(), target.size());
  if (query.empty() || target.empty()) {
    TracebackPath(rules_, query, target, end, alignment).finish();
    return;
  }
  const StripGeometry geometry = finest_geometry(kernel_, query.size(), target.size(), arena.bytes_left());
  Sweeper sweeper({rules_, kernel_, query, target}, geometry, team, arena);
  Traceback traceback(rules_, sweeper, arena);
  const Checkpoints checkpoints(geometry, geometry.whole(), arena);
  const EndCandidates ends = sweeper.sweep(checkpoints.region(), nullptr, &checkpoints);

  if (ends.last_column.beats(end)) end = ends.last_column;
  if (ends.peak >= end.score) traceback.locate(ends.peak, checkpoints, arena, end);
  TracebackPath path(rules_, query, target, end, alignment);
  traceback.follow(checkpoints, arena, path);
  path.finish();
}

std::size_t Wavefront::score_scratch_bytes(std::size_t query_length, std::size_t target_length) const {
  return Sweeper::scratch_bytes(kernel_, query_length, target_length);
}

std::size_t Wavefront::trace_scratch_bytes(std::size_t query_length, std::size_t target_length) const {
  if (query_length == 0 || target_length == 0) return 0;
  return trace_bytes(kernel_, finest_geometry(kernel_, query_length, target_length, rules_.scratch_goal_bytes));
}

unsigned Wavefront::useful_threads(std::size_t query_length, std::size_t target_length) const {
  return Sweeper::useful_threads(kernel_, query_length, target_length);
}

double Wavefront::cost(std::size_t query_length, std::size_t target_length) const {
  constexpr double setup_cost = 3000;
  double per_row = rules_.is_match_mismatch ? 14 : 18;
  if (kernel_.layout.linear) per_row = 9;
  if (kernel_.layout.lane_bytes == 4) per_row = 10.0 * static_cast<double>(kernel_.layout.lanes);
  const std::size_t steps = divide_up(query_length, kernel_.layout.rows()) * (target_length + kernel_.layout.skew());
  return setup_cost + static_cast<double>(steps * lane_rows) * per_row;
}

}  // namespace yoke::align::kernels
