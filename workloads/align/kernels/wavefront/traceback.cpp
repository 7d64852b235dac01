#include "kernels/wavefront/traceback.hpp"

#include <algorithm>

namespace yoke::align::kernels {
namespace {

bool is_leaf(const Region& tile) {
  return tile.strips.end - tile.strips.begin == 1 && tile.blocks.end - tile.blocks.begin <= Checkpoints::leaf_blocks;
}

std::size_t step_of(const TracebackPath& path) { return path.column() + path.row() / group_rows; }

}  // namespace

Traceback::Traceback(const Rules& rules, Sweeper& sweeper, Arena& arena)
    : rules_(rules),
      sweeper_(sweeper),
      band_(sweeper.band()),
      geometry_(band_.geometry()),
      record_(arena.take(scratch_bytes(geometry_.layout))) {}

std::size_t Traceback::scratch_bytes(const StripLayout& layout) {
  return Arena::footprint(Checkpoints::leaf_blocks * layout.record_block_bytes());
}

void Traceback::locate(std::int32_t score, const Checkpoints& checkpoints, Arena arena, EndCell& end) {
  if (score == no_score) return;
  const Region& region = checkpoints.region();
  for (std::size_t strip = region.strips.begin; strip < region.strips.end; strip += checkpoints.tile_strips()) {
    std::size_t end_block = 0;
    for (std::size_t lower = strip; lower < std::min(strip + checkpoints.tile_strips(), region.strips.end); ++lower) {
      end_block = std::max(end_block, band_.blocks_of(lower, region).end);
    }
    for (std::size_t block = band_.blocks_of(strip, region).begin; block < end_block;) {
      sweeper_.team().throw_if_cancelled();
      const Region tile = checkpoints.tile_at(strip, block);
      locate_in_tile(score, checkpoints, part_with_score(score, checkpoints, tile), arena, end);
      block = tile.blocks.end;
    }
  }
}

void Traceback::locate_in_tile(std::int32_t score, const Checkpoints& checkpoints, const Region& tile, Arena arena,
                               EndCell& end) {
  if (tile.strips.begin == tile.strips.end) return;
  // In a repeat, many tiles have the same score. Skip those that lie wholly to the right of the end already found.
  const std::size_t lag = tile.strips.end * geometry_.layout.skew();
  if (end.score == score && (end.column == 0 || tile.blocks.begin * block_steps >= end.column + lag)) return;
  if (is_leaf(tile)) {
    record(tile, checkpoints, score);
    locate_in_record(score, end);
  } else {
    const Checkpoints finer = checkpoints.within(tile, arena);
    sweeper_.sweep(tile, &checkpoints, &finer);
    locate(score, finer, arena, end);
  }
}

Region Traceback::part_with_score(std::int32_t score, const Checkpoints& checkpoints, const Region& tile) const {
  Region part = tile;
  for (; part.strips.end > part.strips.begin; --part.strips.end) {
    const IndexRange blocks = band_.blocks_of(part.strips.end - 1, tile);
    if (blocks.begin < blocks.end && checkpoints.peak(part.strips.end - 1, blocks.begin) == score) break;
  }
  return part;
}

void Traceback::follow(const Checkpoints& checkpoints, Arena arena, TracebackPath& path) {
  for (path.skip_matches(); path.in_progress(); path.skip_matches()) {
    const std::size_t strip = path.row() / geometry_.layout.rows();
    const std::size_t block = step_of(path) / block_steps;
    if (strip < checkpoints.region().strips.begin || block < checkpoints.region().blocks.begin) return;
    if (strip == recorded_strip_ && block >= recorded_blocks_.begin && block < recorded_blocks_.end) {
      follow_record(path);
      continue;
    }
    Region tile = checkpoints.tile_at(strip, block);
    tile.strips.end = strip + 1;  // the path only goes up and left
    tile.blocks.end = block + 1;
    if (is_leaf(tile)) {
      record(tile, checkpoints, 0);
    } else {
      Arena rest = arena;
      const Checkpoints finer = checkpoints.within(tile, rest);
      sweeper_.sweep(tile, &checkpoints, &finer);
      follow(finer, rest, path);
    }
  }
}

void Traceback::record(const Region& leaf, const Checkpoints& from, std::int32_t sought) {
  sweeper_.record(leaf, from, {record_, sought});
  recorded_strip_ = leaf.strips.begin;
  recorded_blocks_ = band_.blocks_of(recorded_strip_, leaf);
}

const std::byte* Traceback::recorded_block(std::size_t block) const {
  return record_ + (block - recorded_blocks_.begin) * geometry_.layout.record_block_bytes();
}

void Traceback::locate_in_record(std::int32_t score, EndCell& end) const {
  const std::size_t top = recorded_strip_ * geometry_.layout.rows();
  const std::size_t first = rules_.mode == Mode::local ? top : geometry_.rows - 1;
  const std::size_t bottom = std::min(top + geometry_.layout.rows(), geometry_.rows);
  for (std::size_t block = recorded_blocks_.begin; block < recorded_blocks_.end; ++block) {
    for (std::size_t row = first; row < bottom; row += lane_rows) {
      if (geometry_.layout.recorded_peak(recorded_block(block), row - top) != score) continue;
      locate_in_lane(score, block, {row, std::min(row + lane_rows, bottom)}, end);
    }
  }
}

void Traceback::locate_in_lane(std::int32_t score, std::size_t block, IndexRange rows, EndCell& end) const {
  const StripLayout& layout = geometry_.layout;
  const std::size_t top = recorded_strip_ * layout.rows();
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    for (std::size_t step = 0; step < block_steps; ++step) {
      const std::size_t column = block * block_steps + step - row / group_rows;  // wraps before column 0
      if (column >= geometry_.columns ||
          !layout.recorded_flag(recorded_block(block), step, row - top, TraceFlag::has_sought_score)) {
        continue;
      }
      if (const EndCell found{score, row + 1, column + 1}; found.beats(end)) end = found;
    }
  }
}

void Traceback::follow_record(TracebackPath& path) const {
  const StripLayout layout = geometry_.layout;
  const std::size_t top = recorded_strip_ * layout.rows();
  const std::size_t first_step = recorded_blocks_.begin * block_steps;
  const std::size_t block_bytes = layout.record_block_bytes();
  while (path.in_progress() && path.row() >= top && step_of(path) >= first_step) {
    const std::size_t step = step_of(path) - first_step;
    const std::byte* block = record_ + step / block_steps * block_bytes;
    path.step([&, row = path.row() - top](TraceFlag flag) {
      return layout.recorded_flag(block, step % block_steps, row, flag);
    });
    path.skip_matches();
  }
}

}  // namespace yoke::align::kernels
