#include "kernels/wavefront/sweep.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {
namespace {

std::size_t size_of(IndexRange range) { return range.end - range.begin; }

/// The state of one thread while it works along a strip, and the best ends that it has seen.
struct SweepThreadState {
  alignas(64) std::array<std::byte, StripLayout::max_state_bytes> state;
  EndCandidates ends;
};
static_assert(sizeof(SweepThreadState) <= Sweeper::scratch_bytes_per_thread);

unsigned threads_for(std::size_t strips, std::size_t blocks_per_strip) {
  constexpr std::size_t min_blocks_per_thread = 1024;
  const std::size_t threads =
      std::min({strips / 2, blocks_per_strip / handover_blocks / 2, strips * blocks_per_strip / min_blocks_per_thread});
  return static_cast<unsigned>(std::max<std::size_t>(threads, 1));
}

}  // namespace

Region StripGeometry::whole() const {
  const std::size_t strips = divide_up(rows, layout.rows());
  // The last strip may end before the one above it, which still writes its border.
  return {{0, strips}, {0, divide_up(strips * layout.skew() + columns, block_steps)}};
}

IndexRange StripGeometry::blocks_of(std::size_t strip) const {
  // A strip passes its last column to the strip below one step after computing it. The last strip skips that step.
  const std::size_t end_step = columns + std::min((strip + 1) * layout.skew(), (rows - 1) / group_rows);
  return {strip * layout.skew() / block_steps, divide_up(end_step, block_steps)};
}

IndexRange StripGeometry::blocks_of(std::size_t strip, const Region& region) const {
  const IndexRange all = blocks_of(strip);
  return {std::clamp(all.begin, region.blocks.begin, region.blocks.end),
          std::clamp(all.end, region.blocks.begin, region.blocks.end)};
}

Checkpoints::Cuts::Cuts(const StripGeometry& geometry, std::size_t strips, std::size_t blocks)
    : tile_strips(divide_up(strips, geometry.cuts)),
      tile_blocks(round_up(divide_up(blocks, geometry.cuts),
                           blocks > geometry.cuts * handover_blocks ? handover_blocks : leaf_blocks)),
      tiles_per_strip(std::min(divide_up(blocks, tile_blocks), geometry.max_blocks_of_a_strip() / tile_blocks + 2)),
      border_bytes(std::min(blocks, geometry.max_blocks_of_a_strip()) * geometry.layout.border_block_bytes()) {}

Checkpoints::Checkpoints(const StripGeometry& geometry, const Region& region, Arena& arena)
    : geometry_(geometry),
      region_(region),
      cuts_(geometry, size_of(region.strips), size_of(region.blocks)),
      borders_(arena.take(divide_up(size_of(region.strips), cuts_.tile_strips) * cuts_.border_bytes)),
      states_(arena.take(size_of(region.strips) * cuts_.tiles_per_strip * geometry.layout.state_bytes())),
      peaks_(arena.take<std::int32_t>(size_of(region.strips) * cuts_.tiles_per_strip)) {}

std::size_t Checkpoints::nested_bytes(const StripGeometry& geometry, std::size_t strips, std::size_t blocks) {
  // A smaller region may be cut into smaller tiles, so count the most tiles that any region up to this size can have.
  const Cuts cuts(geometry, strips, blocks);
  const std::size_t tiles = strips * std::min({geometry.cuts, divide_up(blocks, leaf_blocks),
                                               geometry.max_blocks_of_a_strip() / leaf_blocks + 2});
  const std::size_t own = Arena::footprint(std::min(strips, geometry.cuts) * cuts.border_bytes) +
                          Arena::footprint(tiles * geometry.layout.state_bytes()) +
                          Arena::footprint(tiles * sizeof(std::int32_t));
  if (cuts.tile_strips == 1 && cuts.tile_blocks == leaf_blocks) return own;
  return own + nested_bytes(geometry, cuts.tile_strips, cuts.tile_blocks);
}

Region Checkpoints::tile_at(std::size_t strip, std::size_t block) const {
  const auto piece = [](IndexRange range, std::size_t index, std::size_t size) {
    const std::size_t begin = index - (index - range.begin) % size;
    return IndexRange{begin, std::min(begin + size, range.end)};
  };
  return {piece(region_.strips, strip, cuts_.tile_strips), piece(region_.blocks, block, cuts_.tile_blocks)};
}

std::byte* Checkpoints::border(std::size_t strip, std::size_t block) const {
  return borders_ + (strip - region_.strips.begin) / cuts_.tile_strips * cuts_.border_bytes +
         (block - geometry_.blocks_of(strip, region_).begin) * geometry_.layout.border_block_bytes();
}

std::byte* Checkpoints::state(std::size_t strip, std::size_t block) const {
  return states_ + index_of(strip, block) * geometry_.layout.state_bytes();
}

std::size_t Checkpoints::index_of(std::size_t strip, std::size_t block) const {
  const auto tile_of = [this](std::size_t at) { return (at - region_.blocks.begin) / cuts_.tile_blocks; };
  return (strip - region_.strips.begin) * cuts_.tiles_per_strip + tile_of(block) -
         tile_of(geometry_.blocks_of(strip, region_).begin);
}

Sweeper::Sweeper(const StripPair& pair, const StripGeometry& geometry, Team& team, Arena& arena)
    : pair_(pair), geometry_(geometry), team_(team) {
  const StripKernel& kernel = pair.kernel;
  const std::size_t border_bytes = geometry_.whole().blocks.end * kernel.layout.border_block_bytes();
  pair_.query_lanes = arena.take(kernel.query_lanes_bytes(geometry.rows));
  pair_.target_lanes = arena.take(kernel.target_lanes_bytes(geometry.columns));
  pair_.border = arena.take(border_bytes);
  cancellable_fill(team, pair_.border, border_bytes, std::byte{0});
  kernel.prepare(pair_, team);
}

std::size_t Sweeper::scratch_bytes(const StripKernel& kernel, std::size_t query_length, std::size_t target_length) {
  const StripGeometry geometry{kernel.layout, query_length, target_length};
  return Arena::footprint(kernel.query_lanes_bytes(query_length)) +
         Arena::footprint(kernel.target_lanes_bytes(target_length)) +
         Arena::footprint(geometry.whole().blocks.end * kernel.layout.border_block_bytes());
}

unsigned Sweeper::useful_threads(const StripKernel& kernel, std::size_t query_length, std::size_t target_length) {
  return threads_for(query_length / kernel.layout.rows(), target_length / block_steps);
}

EndCandidates Sweeper::sweep(const Region& region, const Checkpoints* from, const Checkpoints* keep) {
  if (from) restore_border(region, *from);
  const std::size_t chunk = keep ? std::min(keep->tile_blocks(), handover_blocks) : handover_blocks;
  const bool together = team_.size() > 1 && threads_for(size_of(region.strips), size_of(region.blocks)) > 1;
  const unsigned members = together ? team_.size() : 1;
  for (unsigned member = 0; member < members; ++member) new (team_.scratch(member).data()) SweepThreadState;
  const auto thread_state = [this](unsigned member) -> SweepThreadState& {
    return *std::launder(reinterpret_cast<SweepThreadState*>(team_.scratch(member).data()));
  };

  const auto chunks_of = [&](std::size_t row) {
    const IndexRange blocks = geometry_.blocks_of(region.strips.begin + row, region);
    return IndexRange{(blocks.begin - region.blocks.begin) / chunk, divide_up(blocks.end - region.blocks.begin, chunk)};
  };
  const auto compute = [&](std::size_t row, std::size_t column, unsigned member) {
    const std::size_t strip = region.strips.begin + row;
    const IndexRange all = geometry_.blocks_of(strip, region);
    const std::size_t first = region.blocks.begin + column * chunk;
    const IndexRange blocks{std::max(first, all.begin), std::min(first + chunk, all.end)};
    if (blocks.begin >= blocks.end) return;
    team_.throw_if_cancelled();
    if (together) prefetch_border(blocks);
    SweepThreadState& own = thread_state(member);
    if (blocks.begin == all.begin) enter_strip(strip, all.begin, from, own.state.data());
    own.ends.peak = std::max(own.ends.peak, advance(strip, blocks, own.state.data(), keep));
    if (from || blocks.end != all.end) return;
    own.ends.include({no_score, best_in_last_column(strip, own.state.data())});
  };
  if (together) {
    team_.wavefront(size_of(region.strips), chunks_of, compute);
  } else {
    for (std::size_t row = 0; row < size_of(region.strips); ++row) {
      for (IndexRange chunks = chunks_of(row); chunks.begin < chunks.end; ++chunks.begin) compute(row, chunks.begin, 0);
    }
  }

  EndCandidates ends;
  for (unsigned member = 0; member < members; ++member) ends.include(thread_state(member).ends);
  return ends;
}

void Sweeper::record(const Region& leaf, const Checkpoints& from, StripRecord record) {
  const std::size_t strip = leaf.strips.begin;
  const IndexRange blocks = geometry_.blocks_of(strip, leaf);
  alignas(64) std::array<std::byte, StripLayout::max_state_bytes> state;
  restore_border(leaf, from);
  enter_strip(strip, blocks.begin, &from, state.data());
  pair_.kernel.advance(pair_, strip, blocks.begin, blocks.end, state.data(), record);
}

void Sweeper::restore_border(const Region& region, const Checkpoints& from) {
  const IndexRange blocks = geometry_.blocks_of(region.strips.begin, region);
  if (blocks.begin == blocks.end) return;
  const std::size_t block_bytes = geometry_.layout.border_block_bytes();
  std::memcpy(pair_.border + blocks.begin * block_bytes, from.border(region.strips.begin, blocks.begin),
              size_of(blocks) * block_bytes);
}

void Sweeper::prefetch_border(IndexRange blocks) const {
  const std::size_t block_bytes = geometry_.layout.border_block_bytes();
  for (std::size_t byte = blocks.begin * block_bytes; byte < blocks.end * block_bytes; byte += 64) {
    __builtin_prefetch(pair_.border + byte, 1);
  }
}

void Sweeper::enter_strip(std::size_t strip, std::size_t block, const Checkpoints* from, std::byte* state) const {
  if (from) {
    std::memcpy(state, from->state(strip, block), geometry_.layout.state_bytes());
  } else {
    pair_.kernel.start(pair_, strip, state);
  }
}

std::int32_t Sweeper::advance(std::size_t strip, IndexRange blocks, std::byte* state, const Checkpoints* keep) const {
  if (!keep) return pair_.kernel.advance(pair_, strip, blocks.begin, blocks.end, state, {});

  const Region tile = keep->tile_at(strip, blocks.begin);
  std::int32_t& tile_peak = keep->peak(strip, blocks.begin);
  if (blocks.begin == geometry_.blocks_of(strip, tile).begin) {
    std::memcpy(keep->state(strip, blocks.begin), state, geometry_.layout.state_bytes());
    tile_peak = no_score;
  }
  if (strip == tile.strips.begin) {
    const std::size_t block_bytes = geometry_.layout.border_block_bytes();
    std::memcpy(keep->border(strip, blocks.begin), pair_.border + blocks.begin * block_bytes,
                size_of(blocks) * block_bytes);
  }
  tile_peak = std::max(tile_peak, pair_.kernel.advance(pair_, strip, blocks.begin, blocks.end, state, {}));
  return tile_peak;
}

EndCell Sweeper::best_in_last_column(std::size_t strip, const std::byte* state) const {
  const Mode mode = pair_.rules.mode;
  EndCell best;
  if (mode != Mode::global && mode != Mode::semiglobal) return best;
  const std::size_t top = strip * geometry_.layout.rows();
  const std::size_t first = mode == Mode::global ? std::max(top, geometry_.rows - 1) : top;
  for (std::size_t row = first; row < std::min(top + geometry_.layout.rows(), geometry_.rows); ++row) {
    const std::int32_t score = geometry_.layout.cell_in_state(state, row - top);
    if (score > best.score) best = {score, row + 1, geometry_.columns};
  }
  return best;
}

}  // namespace yoke::align::kernels
