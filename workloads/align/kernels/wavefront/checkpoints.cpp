#include "kernels/wavefront/checkpoints.hpp"

#include <algorithm>

namespace yoke::align::kernels {

// A tile of a narrow band is as much lower as it is narrower, so the saved borders take the same memory for any band.
Checkpoints::Cuts::Cuts(Tiling tiling, std::size_t strips, std::size_t blocks)
    : strip_blocks(std::min(blocks, tiling.band_blocks)),
      tile_strips(divide_up(strips * strip_blocks, blocks * tiling.cuts)),
      tile_blocks(round_up(divide_up(strip_blocks, tiling.cuts),
                           strip_blocks > tiling.cuts * handover_blocks ? handover_blocks : leaf_blocks)),
      tiles_per_strip(std::min(divide_up(blocks, tile_blocks), strip_blocks / tile_blocks + 2)) {}

Checkpoints::Checkpoints(const Band& band, Tiling tiling, const Region& region, Arena& arena)
    : band_(band),
      layout_(band.geometry().layout),
      tiling_(tiling),
      region_(region),
      cuts_(tiling, size_of(region.strips), size_of(region.blocks)),
      borders_(arena.take(divide_up(size_of(region.strips), cuts_.tile_strips) * cuts_.strip_blocks *
                          layout_.border_block_bytes())),
      states_(arena.take(size_of(region.strips) * cuts_.tiles_per_strip * layout_.state_bytes())),
      peaks_(arena.take<std::int32_t>(size_of(region.strips) * cuts_.tiles_per_strip)) {}

std::size_t Checkpoints::nested_bytes(const StripGeometry& geometry, std::size_t cuts, std::size_t strips,
                                      std::size_t blocks) {
  // A smaller region or band may be cut into smaller tiles, so count the most tiles that any of them can have.
  const std::size_t widest = std::min(blocks, geometry.max_blocks_of_a_strip());
  const std::size_t tiles = strips * std::min({cuts + 2, divide_up(blocks, leaf_blocks), widest / leaf_blocks + 2});
  const std::size_t border_blocks = std::min(strips * widest, cuts * blocks + widest);
  const std::size_t own = Arena::footprint(border_blocks * geometry.layout.border_block_bytes()) +
                          Arena::footprint(tiles * geometry.layout.state_bytes()) +
                          Arena::footprint(tiles * sizeof(std::int32_t));
  const std::size_t tile_strips = divide_up(strips, cuts);
  const std::size_t tile_blocks = Cuts({cuts, widest}, strips, blocks).tile_blocks;
  if (tile_strips == 1 && tile_blocks == leaf_blocks) return own;
  return own + nested_bytes(geometry, cuts, tile_strips, tile_blocks);
}

Region Checkpoints::tile_at(std::size_t strip, std::size_t block) const {
  const auto piece = [](IndexRange range, std::size_t index, std::size_t size) {
    const std::size_t begin = index - (index - range.begin) % size;
    return IndexRange{begin, std::min(begin + size, range.end)};
  };
  return {piece(region_.strips, strip, cuts_.tile_strips), piece(region_.blocks, block, cuts_.tile_blocks)};
}

std::byte* Checkpoints::border(std::size_t strip, std::size_t block) const {
  const std::size_t rows_above = (strip - region_.strips.begin) / cuts_.tile_strips;
  return borders_ + (rows_above * cuts_.strip_blocks + block - band_.blocks_of(strip, region_).begin) *
                        layout_.border_block_bytes();
}

std::byte* Checkpoints::state(std::size_t strip, std::size_t block) const {
  return states_ + index_of(strip, block) * layout_.state_bytes();
}

std::size_t Checkpoints::index_of(std::size_t strip, std::size_t block) const {
  const auto tile_of = [this](std::size_t at) { return (at - region_.blocks.begin) / cuts_.tile_blocks; };
  return (strip - region_.strips.begin) * cuts_.tiles_per_strip + tile_of(block) -
         tile_of(band_.blocks_of(strip, region_).begin);
}

}  // namespace yoke::align::kernels
