#include "kernels/wavefront/wavefront.hpp"

#include <algorithm>

#include "kernels/pruning/guide.hpp"
#include "kernels/pruning/live_diagonals.hpp"
#include "kernels/wavefront/traceback.hpp"

namespace yoke::align::kernels {
namespace {

std::size_t trace_bytes(const StripKernel& kernel, const StripGeometry& geometry, std::size_t cuts) {
  return Band::scratch_bytes(kernel, geometry.rows, geometry.columns) + Traceback::scratch_bytes(kernel.layout) +
         Checkpoints::nested_bytes(geometry, cuts, geometry.whole().strips.end, geometry.whole().blocks.end);
}

/// Returns as many checkpoint cuts as fit in `bytes`. Fewer cuts take less memory and more time.
std::size_t most_cuts(const StripKernel& kernel, const StripGeometry& geometry, std::size_t bytes) {
  std::size_t cuts = Tiling().cuts;
  while (cuts > 4 && trace_bytes(kernel, geometry, cuts) > bytes) cuts /= 2;
  return cuts;
}

/// Sweeps the live diagonals from the top down, and narrows them whenever the threads have finished some strips.
EndCandidates sweep_live_diagonals(Sweeper& sweeper, LiveDiagonals live, const Checkpoints* keep) {
  Band& band = sweeper.band();
  const Region whole = band.geometry().whole();
  EndCandidates ends;
  for (IndexRange strips; !live.range().empty(); strips.begin = strips.end) {
    const std::size_t count = sweeper.strips_per_sweep(band.geometry().max_blocks_for(live.range()));
    for (; strips.end < std::min(strips.begin + count, whole.strips.end); ++strips.end) band.add_strip(live.range());
    ends.include(sweeper.sweep({strips, whole.blocks}, nullptr, keep));
    if (strips.end == whole.strips.end) break;
    live.narrow(band, strips.end - 1, ends.best_score());
  }
  return ends;
}

bool has_guide(std::size_t query_length, std::size_t target_length) {
  return std::min(query_length, target_length) >= Guide::min_length;
}

}  // namespace

std::int32_t Wavefront::score(Codes query, Codes target, std::int32_t min_score, Team& team, Arena arena) const {
  std::int32_t best = best_boundary_end(rules_, query.size(), target.size()).score;
  const LiveDiagonals live(rules_, query.size(), target.size(), min_score);
  if (!query.empty() && !target.empty() && !live.range().empty()) {
    Band band({rules_, kernel_, query, target}, team, arena);
    Sweeper sweeper(band, team, threads_);
    best = std::max(best, sweep_live_diagonals(sweeper, live, nullptr).best_score());
  }
  return best < min_score ? no_score : best;
}

void Wavefront::trace(Codes query, Codes target, std::int32_t min_score, Team& team, Arena arena,
                      Alignment& alignment) const {
  EndCell end = best_boundary_end(rules_, query.size(), target.size());
  const LiveDiagonals live(rules_, query.size(), target.size(), min_score);
  if (query.empty() || target.empty()) return TracebackPath(rules_, query, target, end, alignment).finish();
  alignment = {.score = no_score, .cigar = std::move(alignment.cigar)};
  alignment.cigar.clear();
  if (live.range().empty()) return;

  const StripGeometry geometry{kernel_.layout, query.size(), target.size()};
  const Tiling tiling{most_cuts(kernel_, geometry, arena.bytes_left()), geometry.max_blocks_for(live.range())};
  Band band({rules_, kernel_, query, target}, team, arena);
  Sweeper sweeper(band, team, threads_);
  Traceback traceback(rules_, sweeper, arena);
  const Checkpoints checkpoints(band, tiling, geometry.whole(), arena);
  const EndCandidates ends = sweep_live_diagonals(sweeper, live, &checkpoints);
  if (std::max(end.score, ends.best_score()) < min_score) return;

  if (ends.last_column.beats(end)) end = ends.last_column;
  if (ends.peak >= end.score) traceback.locate(ends.peak, checkpoints, arena, end);
  TracebackPath path(rules_, query, target, end, alignment);
  traceback.follow(checkpoints, arena, path);
  path.finish();
}

std::int32_t Wavefront::guided_score(Codes query, Codes target, Team& team, Arena arena) const {
  if (!has_guide(query.size(), target.size()) || !Band::is_possible(rules_, query.size(), target.size()))
    return no_score;
  const Guide guide(rules_, query, target, team, arena);
  if (!guide.is_promising()) return no_score;
  Band band({rules_, kernel_, query, target}, team, arena);
  const Region whole = band.geometry().whole();
  std::size_t blocks = 0;
  for (std::size_t strip = 0, height = kernel_.layout.rows(); strip < whole.strips.end; ++strip) {
    band.add_strip(guide.diagonals_in({strip * height, (strip + 1) * height}));
    blocks += size_of(band.blocks_of(strip, whole));
  }
  if (3 * blocks > whole.strips.end * band.geometry().max_blocks_of_a_strip()) return no_score;
  return Sweeper(band, team, Threads::one).sweep(whole, nullptr, nullptr).best_score();
}

std::size_t Wavefront::score_scratch_bytes(std::size_t query_length, std::size_t target_length) const {
  return Band::scratch_bytes(kernel_, query_length, target_length) +
         (has_guide(query_length, target_length) ? Guide::scratch_bytes(query_length) : 0);
}

std::size_t Wavefront::trace_scratch_bytes(std::size_t query_length, std::size_t target_length) const {
  if (query_length == 0 || target_length == 0) return 0;
  const StripGeometry geometry{kernel_.layout, query_length, target_length};
  return std::max(score_scratch_bytes(query_length, target_length),
                  trace_bytes(kernel_, geometry, most_cuts(kernel_, geometry, rules_.scratch_goal_bytes)));
}

unsigned Wavefront::useful_threads(std::size_t query_length, std::size_t target_length) const {
  return Sweeper::useful_threads(query_length / kernel_.layout.rows(), target_length / block_steps);
}

double Wavefront::cost(std::size_t query_length, std::size_t target_length, std::int32_t min_score) const {
  constexpr double setup_cost = 3000;
  double per_row = rules_.is_match_mismatch ? 14 : 18;
  if (kernel_.layout.linear) per_row = 9;
  if (kernel_.layout.lane_bytes == 4) per_row = 10.0 * static_cast<double>(kernel_.layout.lanes);
  std::size_t steps = target_length + kernel_.layout.skew();
  if (min_score != no_score && query_length > kernel_.layout.rows()) {
    const Diagonals live = LiveDiagonals(rules_, query_length, target_length, min_score).range();
    steps =
        std::min(steps, block_steps * StripGeometry{kernel_.layout, query_length, target_length}.max_blocks_for(live));
  }
  steps *= divide_up(query_length, kernel_.layout.rows());
  return setup_cost + static_cast<double>(steps * lane_rows) * per_row;
}

}  // namespace yoke::align::kernels
