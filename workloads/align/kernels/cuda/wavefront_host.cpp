#include "kernels/cuda/wavefront_host.hpp"

#include <utility>
#include <vector>

#include "kernels/cuda/launches.hpp"
#include "kernels/traceback_path.hpp"

namespace yoke::align::kernels::gpu {
namespace {

unsigned cuts_in(unsigned length, unsigned spacing) { return length == 0 ? 0 : (length - 1) / spacing; }

/// How many `Edge` values a window needs for its checkpoints and for the row between its strips.
struct EdgeCounts {
  EdgeCounts(unsigned rows, unsigned columns, unsigned row_cuts, unsigned column_cuts)
      : strips(MatrixWindow{.rows = rows}.strips()),
        in_checkpoint_rows(std::size_t{row_cuts} * columns),
        in_checkpoint_columns(std::size_t{column_cuts} * (rows + 1)),
        in_handover_row(row_cuts + 1 < strips ? columns : 0) {}
  EdgeCounts(unsigned rows, unsigned columns, CheckpointSpacing spacing)
      : EdgeCounts(rows, columns, cuts_in(rows, spacing.rows), cuts_in(columns, spacing.columns)) {}

  std::size_t edges() const { return in_checkpoint_rows + in_checkpoint_columns + in_handover_row; }
  std::size_t bytes() const {
    return Arena::footprint(edges() * sizeof(Edge)) + strips * (sizeof(StripId) + sizeof(StripProgress)) +
           sizeof(SweepRegion);
  }

  unsigned strips;
  std::size_t in_checkpoint_rows;
  std::size_t in_checkpoint_columns;
  std::size_t in_handover_row;
};

/// Lists the first strips of all regions, then their second strips, and so on. The more regions there are, the less a
/// warp waits for the strip above.
std::vector<StripId> strips_by_depth(std::span<const SweepRegion> regions) {
  std::vector<StripId> strips;
  strips.reserve(regions.size());
  for (unsigned region = 0; region < regions.size(); ++region) strips.push_back({region, 0});
  for (std::size_t above = 0; above < strips.size(); ++above) {
    const StripId below{strips[above].region, strips[above].number + 1};
    if (below.number < regions[below.region].window.strips()) strips.push_back(below);
  }
  return strips;
}

}  // namespace

SweepRegion region_of(const Rules& rules, const Pair& pair) {
  const EndCell boundary = best_boundary_end(rules, pair.rows, pair.columns);
  return {.window = {pair.query, pair.target, pair.rows, pair.columns},
          .end = {boundary.score, static_cast<unsigned>(boundary.row), static_cast<unsigned>(boundary.column)},
          .seeks_end = true,
          .index = pair.index};
}

std::size_t sweep_bytes(unsigned rows, unsigned columns, CheckpointSpacing spacing) {
  return EdgeCounts(rows, columns, spacing).bytes();
}

std::size_t sweep_bytes_in_parts(unsigned rows, unsigned columns, unsigned parts) {
  return EdgeCounts(rows, columns, std::min(parts - 1, cuts_in(rows, leaf_spacing.rows)),
                    std::min(parts - 1, cuts_in(columns, leaf_spacing.columns)))
      .bytes();
}

const SweepRegion* sweep_regions(const TaskContext& task, std::span<SweepRegion> regions, const SweepOutputs& outputs,
                                 Arena& arena) {
  const std::vector<StripId> strips = strips_by_depth(regions);
  auto* strip_progress = arena.take<StripProgress>(strips.size());
  task.context.zero(strip_progress, strips.size());

  // A strip runs two tiles behind the one above, which limits how many warps a region can keep busy.
  constexpr unsigned lag_columns = 2 * warp_lanes;
  std::size_t warps = 0;
  for (SweepRegion& region : regions) {
    const EdgeCounts counts(region.window.rows, region.window.columns, region.spacing);
    region.checkpoint_rows = arena.take<Edge>(counts.edges());
    region.checkpoint_columns = region.checkpoint_rows + counts.in_checkpoint_rows;
    region.handover_row = region.checkpoint_columns + counts.in_checkpoint_columns;
    region.strip_progress = std::exchange(strip_progress, strip_progress + counts.strips);
    warps += std::min(counts.strips, region.window.columns / lag_columns + 1);
  }
  const SweepRegion* uploaded = task.upload<SweepRegion>(regions, arena).data();
  const std::span<const StripId> uploaded_strips = task.upload<StripId>(strips, arena);
  launch_wavefront(task.context, task.prepare_launch(), uploaded, uploaded_strips, warps, outputs);
  return uploaded;
}

}  // namespace yoke::align::kernels::gpu
