#pragma once

// Runs strips over a part of a pair's matrix, as a wavefront of tiles on a team, and keeps what it takes to run any of
// those tiles again.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/strip.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The most blocks that a member computes before it lets the strip below follow: some microseconds.
inline constexpr std::size_t handover_blocks = 64;

/// Whole strips and whole blocks of steps. Strips start one after another, so a region's corners may be empty.
struct Region {
  IndexRange strips;
  IndexRange blocks;
};

/// The strips and blocks of a matrix of one size.
struct Geometry {
  StripLayout layout;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// Into how many tiles checkpoints cut each side of a region. A path crosses about 2 in this many tiles, and those
  /// are computed again.
  std::size_t cuts = 32;

  Region whole() const;
  /// The blocks in which `strip` has work.
  IndexRange blocks_of(std::size_t strip) const;
  /// Those within `region`; empty if there are none.
  IndexRange blocks_of(std::size_t strip, const Region& region) const;
  std::size_t most_blocks_of_a_strip() const { return (columns + layout.skew()) / block_steps + 2; }
};

/// A region cut into a grid of tiles, with each tile's top border, first states and best end. A fixed number of cuts
/// keeps the memory linear in the region's sides; a tile that is still large gets checkpoints of its own in turn.
class Checkpoints {
 public:
  /// The largest tile that is recorded cell by cell instead: one strip high, and this many blocks wide.
  static constexpr std::size_t leaf_blocks = 8;

  Checkpoints(const Geometry& geometry, const Region& region, Arena& arena);

  /// The most that a region of this size and the tiles nested in it take from an arena.
  static std::size_t nested_bytes(const Geometry& geometry, std::size_t strips, std::size_t blocks);

  const Region& region() const { return region_; }
  std::size_t tile_strips() const { return cuts_.tile_strips; }
  std::size_t tile_blocks() const { return cuts_.tile_blocks; }
  /// The tile that holds this strip and block.
  Region tile_at(std::size_t strip, std::size_t block) const;

  /// The border above `strip`, the first of a tile, from `block` on.
  std::byte* border(std::size_t strip, std::size_t block) const;
  /// The state of `strip` where it enters the tile that holds `block`, in which it must have work.
  std::byte* state(std::size_t strip, std::size_t block) const;
  /// What `StripKernel::advance` returned there.
  std::int32_t& peak(std::size_t strip, std::size_t block) const { return peaks_[index_of(strip, block)]; }

 private:
  struct Cuts {
    Cuts(const Geometry& geometry, std::size_t strips, std::size_t blocks);

    std::size_t tile_strips;
    std::size_t tile_blocks;
    std::size_t tiles_per_strip;
    std::size_t border_bytes;  // of one row of tiles
  };

  std::size_t index_of(std::size_t strip, std::size_t block) const;

  Geometry geometry_;
  Region region_;
  Cuts cuts_;
  std::byte* borders_;
  std::byte* states_;
  std::int32_t* peaks_;
};

/// What a sweep saw of the cells where an alignment may end.
struct Ends {
  void include(const Ends& other) {
    peak = std::max(peak, other.peak);
    if (other.last_column.beats(last_column)) last_column = other.last_column;
  }

  /// The best of `StripKernel::advance`; where it lies takes a search of the checkpoints.
  std::int32_t peak = no_score;
  /// The best in the last column.
  End last_column;
};

/// One pair, prepared for sweeping. Each member of the team needs `scratch_bytes_per_thread`.
class Sweeper {
 public:
  static constexpr std::size_t scratch_bytes_per_thread = StripLayout::max_state_bytes + 64;

  Sweeper(const StripPair& pair, const Geometry& geometry, Team& team, Arena& arena);

  static std::size_t scratch_bytes(const StripKernel& kernel, std::size_t query_length, std::size_t target_length);
  /// The largest team worth having.
  static unsigned useful_threads(const StripKernel& kernel, std::size_t query_length, std::size_t target_length);

  const Geometry& geometry() const { return geometry_; }
  const Team& team() const { return team_; }

  /// Computes `region`: the whole matrix, once, or else the top left part of one of `from`'s tiles. Fills `keep`, if
  /// any.
  Ends sweep(const Region& region, const Checkpoints* from, const Checkpoints* keep);
  /// Computes the top left part of a leaf of `from`, and records its blocks from the strip's first on.
  void record(const Region& leaf, const Checkpoints& from, StripRecord record);

 private:
  void restore_border(const Region& region, const Checkpoints& from);
  /// Another core has just written it.
  void prefetch_border(IndexRange blocks) const;
  void enter_strip(std::size_t strip, std::size_t block, const Checkpoints* from, std::byte* state) const;
  std::int32_t advance(std::size_t strip, IndexRange blocks, std::byte* state, const Checkpoints* keep) const;
  End best_in_last_column(std::size_t strip, const std::byte* state) const;

  StripPair pair_;
  Geometry geometry_;
  Team& team_;
};

}  // namespace yoke::align::kernels
