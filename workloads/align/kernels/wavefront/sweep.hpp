#pragma once

// Runs the strip kernel over a region of a pair's matrix, as a wavefront of tiles on a team of threads. It can save
// checkpoints, from which the traceback recomputes single tiles.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/wavefront/strip.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The most blocks that a thread computes before it lets the strip below follow. They take a few microseconds.
inline constexpr std::size_t handover_blocks = 64;

/// A part of the matrix, in whole strips and whole blocks of steps. Each strip starts later than the one above, so the
/// corners of a region may hold no cells.
struct Region {
  IndexRange strips;
  IndexRange blocks;
};

/// How a matrix of a given size divides into strips and blocks.
struct StripGeometry {
  StripLayout layout;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// The number of tiles into which checkpoints cut each side of a region. The path crosses a fraction of about `2 /
  /// cuts` of the tiles, and the traceback recomputes those.
  std::size_t cuts = 32;

  Region whole() const;
  /// Returns the blocks in which `strip` has work.
  IndexRange blocks_of(std::size_t strip) const;
  /// Returns those of the blocks that lie within `region`. The range may be empty.
  IndexRange blocks_of(std::size_t strip, const Region& region) const;
  std::size_t max_blocks_of_a_strip() const { return (columns + layout.skew()) / block_steps + 2; }
};

/// The saved inputs of each tile of a region: its top border and the state of each strip where it enters. The peak
/// score of each strip in each tile is saved too.
///
/// The number of cuts is fixed, so the memory is linear in the region's sides. A tile that is still large gets its own
/// checkpoints when it is recomputed.
class Checkpoints {
 public:
  /// The width of a leaf, in blocks. A leaf is a tile one strip high, which is recorded cell by cell and not cut again.
  static constexpr std::size_t leaf_blocks = 8;

  Checkpoints(const StripGeometry& geometry, const Region& region, Arena& arena);

  /// Returns the most memory needed by the checkpoints of a region of this size, including all nested levels.
  static std::size_t nested_bytes(const StripGeometry& geometry, std::size_t strips, std::size_t blocks);

  const Region& region() const { return region_; }
  std::size_t tile_strips() const { return cuts_.tile_strips; }
  std::size_t tile_blocks() const { return cuts_.tile_blocks; }
  /// Returns the tile that holds this strip and block.
  Region tile_at(std::size_t strip, std::size_t block) const;

  /// Returns the saved border above `strip`, from `block` on. `strip` must be the first strip of a tile.
  std::byte* border(std::size_t strip, std::size_t block) const;
  /// Returns the saved state of `strip` where it enters the tile that holds `block`. The strip must have work there.
  std::byte* state(std::size_t strip, std::size_t block) const;
  /// Returns the highest result of `StripKernel::advance` for `strip` in the tile that holds `block`.
  std::int32_t& peak(std::size_t strip, std::size_t block) const { return peaks_[index_of(strip, block)]; }

 private:
  /// The size of the tiles into which a region is cut.
  struct Cuts {
    Cuts(const StripGeometry& geometry, std::size_t strips, std::size_t blocks);

    std::size_t tile_strips;
    std::size_t tile_blocks;
    std::size_t tiles_per_strip;
    std::size_t border_bytes;  // for one row of tiles
  };

  std::size_t index_of(std::size_t strip, std::size_t block) const;

  StripGeometry geometry_;
  Region region_;
  Cuts cuts_;
  std::byte* borders_;
  std::byte* states_;
  std::int32_t* peaks_;
};

/// The best scores that a sweep has found among the cells where an alignment may end.
struct EndCandidates {
  void include(const EndCandidates& other) {
    peak = std::max(peak, other.peak);
    if (other.last_column.beats(last_column)) last_column = other.last_column;
  }

  /// The highest result of `StripKernel::advance`. `Traceback::locate` finds its cell from the checkpoints.
  std::int32_t peak = no_score;
  /// The best end in the matrix's last column.
  EndCell last_column;
};

/// Computes regions of one pair's matrix. Each thread of the team needs `scratch_bytes_per_thread` of scratch memory.
class Sweeper {
 public:
  static constexpr std::size_t scratch_bytes_per_thread = StripLayout::max_state_bytes + 64;

  Sweeper(const StripPair& pair, const StripGeometry& geometry, Team& team, Arena& arena);

  static std::size_t scratch_bytes(const StripKernel& kernel, std::size_t query_length, std::size_t target_length);
  /// Returns the largest number of threads that still speeds up such a pair.
  static unsigned useful_threads(const StripKernel& kernel, std::size_t query_length, std::size_t target_length);

  const StripGeometry& geometry() const { return geometry_; }
  const Team& team() const { return team_; }

  /// Computes `region`, and saves checkpoints in `keep` unless that is null.
  ///
  /// If `from` is null, the region must be the whole matrix, and this must be the first sweep. Otherwise the region
  /// must be the top left part of a tile of `from`.
  EndCandidates sweep(const Region& region, const Checkpoints* from, const Checkpoints* keep);
  /// Computes the top left part of a leaf of `from`, and records its trace flags, starting at the strip's first block.
  void record(const Region& leaf, const Checkpoints& from, StripRecord record);

 private:
  void restore_border(const Region& region, const Checkpoints& from);
  /// Prefetches a part of the border, which another core has just written.
  void prefetch_border(IndexRange blocks) const;
  void enter_strip(std::size_t strip, std::size_t block, const Checkpoints* from, std::byte* state) const;
  std::int32_t advance(std::size_t strip, IndexRange blocks, std::byte* state, const Checkpoints* keep) const;
  EndCell best_in_last_column(std::size_t strip, const std::byte* state) const;

  StripPair pair_;
  StripGeometry geometry_;
  Team& team_;
};

}  // namespace yoke::align::kernels
