#include "kernels/wavefront/sweep.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace yoke::align::kernels {
namespace {

/// The state of one thread while it works along a strip, and the best ends that it has seen.
struct SweepThreadState {
  alignas(64) std::array<std::byte, StripLayout::max_state_bytes> state;
  EndCandidates ends;
};
static_assert(sizeof(SweepThreadState) <= Sweeper::scratch_bytes_per_thread);

}  // namespace

unsigned Sweeper::useful_threads(std::size_t strips, std::size_t blocks) {
  constexpr std::size_t min_blocks_per_thread = 1024;
  const std::size_t threads =
      std::min({strips / 2, blocks / handover_blocks / 2, strips * blocks / min_blocks_per_thread});
  return static_cast<unsigned>(std::max<std::size_t>(threads, 1));
}

std::size_t Sweeper::strips_per_sweep(std::size_t blocks) const {
  const std::size_t strips = 8 * std::size_t{members_};
  return members_ > 1 && useful_threads(strips, blocks) > 1 ? strips : 1;
}

EndCandidates Sweeper::sweep(const Region& region, const Checkpoints* from, const Checkpoints* keep) {
  if (from) restore_border(region, *from);
  const std::size_t chunk = keep ? std::min(keep->tile_blocks(), handover_blocks) : handover_blocks;
  const std::size_t width = size_of(band_.blocks_of(region.strips.end - 1, region));
  const bool together = members_ > 1 && useful_threads(size_of(region.strips), width) > 1;

  const auto chunks_of = [&](std::size_t row) {
    const IndexRange blocks = band_.blocks_of(region.strips.begin + row, region);
    return IndexRange{(blocks.begin - region.blocks.begin) / chunk, divide_up(blocks.end - region.blocks.begin, chunk)};
  };
  const auto compute = [&](std::size_t row, std::size_t column, SweepThreadState& own) {
    const std::size_t strip = region.strips.begin + row;
    const IndexRange all = band_.blocks_of(strip, region);
    const std::size_t first = region.blocks.begin + column * chunk;
    const IndexRange blocks{std::max(first, all.begin), std::min(first + chunk, all.end)};
    if (blocks.begin >= blocks.end) return;
    team_.throw_if_cancelled();
    if (together) prefetch_border(blocks);
    if (blocks.begin == all.begin) enter_strip(strip, all.begin, from, own.state.data());
    band_.complete_border(strip, blocks);
    own.ends.peak = std::max(own.ends.peak, advance(strip, blocks, own.state.data(), keep));
    if (from != nullptr || blocks.end != all.end || !band_.finish(strip, own.state.data())) return;
    own.ends.include({no_score, best_in_last_column(strip, own.state.data())});
  };
  if (!together) {
    SweepThreadState own;
    for (std::size_t row = 0; row < size_of(region.strips); ++row) {
      for (IndexRange chunks = chunks_of(row); chunks.begin < chunks.end; ++chunks.begin)
        compute(row, chunks.begin, own);
    }
    return own.ends;
  }

  for (unsigned member = 0; member < members_; ++member) new (team_.scratch(member).data()) SweepThreadState;
  const auto thread_state = [this](unsigned member) -> SweepThreadState& {
    return *std::launder(reinterpret_cast<SweepThreadState*>(team_.scratch(member).data()));
  };
  team_.wavefront(size_of(region.strips), chunks_of, [&](std::size_t row, std::size_t column, unsigned member) {
    compute(row, column, thread_state(member));
  });
  EndCandidates ends;
  for (unsigned member = 0; member < members_; ++member) ends.include(thread_state(member).ends);
  return ends;
}

void Sweeper::record(const Region& leaf, const Checkpoints& from, StripRecord record) {
  const std::size_t strip = leaf.strips.begin;
  const IndexRange blocks = band_.blocks_of(strip, leaf);
  alignas(64) std::array<std::byte, StripLayout::max_state_bytes> state;
  restore_border(leaf, from);
  enter_strip(strip, blocks.begin, &from, state.data());
  pair_.kernel.advance(pair_, strip, blocks.begin, blocks.end, state.data(), record);
}

void Sweeper::restore_border(const Region& region, const Checkpoints& from) {
  const IndexRange blocks = band_.blocks_of(region.strips.begin, region);
  if (blocks.begin == blocks.end) return;
  const std::size_t block_bytes = pair_.kernel.layout.border_block_bytes();
  std::memcpy(pair_.border + blocks.begin * block_bytes, from.border(region.strips.begin, blocks.begin),
              size_of(blocks) * block_bytes);
}

void Sweeper::prefetch_border(IndexRange blocks) const {
  const std::size_t block_bytes = pair_.kernel.layout.border_block_bytes();
  for (std::size_t byte = blocks.begin * block_bytes; byte < blocks.end * block_bytes; byte += 64) {
    __builtin_prefetch(pair_.border + byte, 1);
  }
}

void Sweeper::enter_strip(std::size_t strip, std::size_t block, const Checkpoints* from, std::byte* state) const {
  if (from) {
    std::memcpy(state, from->state(strip, block), pair_.kernel.layout.state_bytes());
  } else {
    band_.start(strip, state);
  }
}

std::int32_t Sweeper::advance(std::size_t strip, IndexRange blocks, std::byte* state, const Checkpoints* keep) const {
  if (!keep) return pair_.kernel.advance(pair_, strip, blocks.begin, blocks.end, state, {});

  const Region tile = keep->tile_at(strip, blocks.begin);
  std::int32_t& tile_peak = keep->peak(strip, blocks.begin);
  if (blocks.begin == band_.blocks_of(strip, tile).begin) {
    std::memcpy(keep->state(strip, blocks.begin), state, pair_.kernel.layout.state_bytes());
    tile_peak = no_score;
  }
  if (strip == tile.strips.begin) {
    const std::size_t block_bytes = pair_.kernel.layout.border_block_bytes();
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
  const std::size_t top = strip * pair_.kernel.layout.rows();
  const std::size_t first = mode == Mode::global ? std::max(top, pair_.query.size() - 1) : top;
  for (std::size_t row = first; row < std::min(top + pair_.kernel.layout.rows(), pair_.query.size()); ++row) {
    const std::int32_t score = pair_.kernel.layout.cell_in_state(state, row - top);
    if (score > best.score) best = {score, row + 1, pair_.target.size()};
  }
  return best;
}

}  // namespace yoke::align::kernels
