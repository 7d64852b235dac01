#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/wavefront/band.hpp"

namespace yoke::align::kernels {

/// The most blocks that a thread computes before it lets the strip below follow. They take a few microseconds.
inline constexpr std::size_t handover_blocks = 64;

/// How finely checkpoints cut a band.
struct Tiling {
  /// The number of tiles across the band. The traceback recomputes the tiles that its path crosses, which are a
  /// fraction of about `2 / cuts` of them.
  std::size_t cuts = 32;
  /// The most blocks that any strip of the band has.
  std::size_t band_blocks = 0;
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

  Checkpoints(const Band& band, Tiling tiling, const Region& region, Arena& arena);

  /// Returns the most memory needed by the checkpoints of a region of this size, for any band and including all nested
  /// levels.
  static std::size_t nested_bytes(const StripGeometry& geometry, std::size_t cuts, std::size_t strips,
                                  std::size_t blocks);

  /// Returns checkpoints for a part of one tile.
  Checkpoints within(const Region& tile, Arena& arena) const { return {band_, tiling_, tile, arena}; }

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
    Cuts(Tiling tiling, std::size_t strips, std::size_t blocks);

    std::size_t strip_blocks;  // the most that a strip has in the region
    std::size_t tile_strips;
    std::size_t tile_blocks;
    std::size_t tiles_per_strip;
  };

  std::size_t index_of(std::size_t strip, std::size_t block) const;

  const Band& band_;
  StripLayout layout_;
  Tiling tiling_;
  Region region_;
  Cuts cuts_;
  std::byte* borders_;
  std::byte* states_;
  std::int32_t* peaks_;
};

}  // namespace yoke::align::kernels
