#include "kernels/wavefront/band.hpp"

#include <algorithm>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {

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

std::size_t StripGeometry::max_blocks_for(Diagonals diagonals) const {
  // A strip that comes near an edge of the matrix goes all the way to it, which adds up to one skew on each side.
  const std::size_t width = std::max<std::int64_t>(diagonals.highest - diagonals.lowest, 0);
  return std::min(max_blocks_of_a_strip(), (width + layout.rows() + 3 * layout.skew()) / block_steps + 8);
}

Band::Band(const StripPair& pair, const Team& team, Arena& arena)
    : pair_(pair), geometry_{pair.kernel.layout, pair.query.size(), pair.target.size()} {
  const StripKernel& kernel = pair.kernel;
  const std::size_t border_bytes = geometry_.whole().blocks.end * kernel.layout.border_block_bytes();
  strips_ = {arena.take<Strip>(geometry_.whole().strips.end), std::size_t{0}};
  pair_.query_lanes = arena.take(kernel.query_lanes_bytes(geometry_.rows));
  pair_.target_lanes = arena.take(kernel.target_lanes_bytes(geometry_.columns));
  pair_.border = arena.take(border_bytes);
  cancellable_fill(team, pair_.border, border_bytes, std::byte{0});
  kernel.prepare(pair_, team);
}

std::size_t Band::scratch_bytes(const StripKernel& kernel, std::size_t query_length, std::size_t target_length) {
  const Region whole = StripGeometry{kernel.layout, query_length, target_length}.whole();
  return Arena::footprint(whole.strips.end * sizeof(Strip)) + Arena::footprint(kernel.query_lanes_bytes(query_length)) +
         Arena::footprint(kernel.target_lanes_bytes(target_length)) +
         Arena::footprint(whole.blocks.end * kernel.layout.border_block_bytes());
}

bool Band::is_possible(const Rules& rules, std::size_t query_length, std::size_t target_length) {
  constexpr std::size_t most_padding = 1024;
  const auto steps = static_cast<std::int64_t>(query_length + target_length + most_padding);
  return 2 * steps * (rules.extend + rules.highest) + steps / 8 * rules.open <= max_cell_magnitude;
}

void Band::add_strip(Diagonals diagonals) {
  const std::size_t strip = strips_.size();
  const std::size_t skew = geometry_.layout.skew();
  const auto height = static_cast<std::int64_t>(geometry_.layout.rows());
  const std::int64_t top = static_cast<std::int64_t>(strip) * height;
  const auto columns = static_cast<std::int64_t>(geometry_.columns);
  const IndexRange all = geometry_.blocks_of(strip);
  IndexRange blocks = all;

  // The strip starts one column early, where it reads the corner of its first cell. It can start within the matrix
  // only where all its lanes do, and must if the strip above did.
  const std::size_t first_column = std::clamp<std::int64_t>(top + diagonals.lowest - 1, 0, columns - 1);
  const std::size_t wanted_begin = (strip * skew + first_column) / block_steps;
  const std::size_t first_within = divide_up((strip + 1) * skew, block_steps);
  if (strip > 0 && starts_within(strip - 1)) {
    const IndexRange above = strips_.back().blocks;
    blocks.begin = std::max(std::clamp(wanted_begin, above.begin, above.end - 1), first_within);
  } else if (wanted_begin >= first_within && geometry_.columns >= 2 * (skew + block_steps)) {
    blocks.begin = strip == 0 ? wanted_begin : std::min(wanted_begin, strips_.back().blocks.end - 1);
  }

  // The strip ends no sooner than the one below can start. Once its top row reaches the last column, all rows do.
  const std::size_t last_column = std::clamp<std::int64_t>(top + height + diagonals.highest, 0, columns);
  const std::size_t wanted_end = std::max({divide_up((strip + 1) * skew + last_column, block_steps), blocks.begin + 1,
                                           divide_up((strip + 2) * skew, block_steps) + 1});
  if (wanted_end * block_steps < strip * skew + geometry_.columns) blocks.end = wanted_end;

  strips_ = {strips_.data(), strip + 1};
  strips_.back() = {blocks};
}

IndexRange Band::blocks_of(std::size_t strip, const Region& region) const {
  const IndexRange own = strip < strips_.size() ? strips_[strip].blocks : IndexRange();
  return {std::clamp(own.begin, region.blocks.begin, region.blocks.end),
          std::clamp(own.end, region.blocks.begin, region.blocks.end)};
}

void Band::start(std::size_t strip, std::byte* state) {
  const std::size_t step = strips_[strip].blocks.begin * block_steps;
  if (!starts_within(strip)) {
    pair_.kernel.start(pair_, strip, state);
  } else if (strip == 0) {
    pair_.kernel.start_within(pair_, static_cast<std::int32_t>(pair_.rules.top(step + 1)), state);
  } else {
    const Strip& above = strips_[strip - 1];
    pair_.kernel.start_within(pair_, above.first_score + rise(above.blocks.begin * block_steps, step), state);
  }
  strips_[strip].first_score = geometry_.layout.cell_in_state(state, geometry_.layout.rows() - 1);
}

void Band::complete_border(std::size_t strip, IndexRange blocks) const {
  if (strip == 0 || blocks.end <= strips_[strip - 1].blocks.end || reaches_end(strip - 1)) return;
  const Strip& above = strips_[strip - 1];
  const IndexRange steps{std::max(blocks.begin, above.blocks.end) * block_steps, blocks.end * block_steps};
  const std::int64_t cost = pair_.rules.gap_cost(steps.begin + 1 - above.blocks.end * block_steps);
  pair_.kernel.extend_border(pair_, steps, static_cast<std::int32_t>(above.last_score - cost));
}

bool Band::finish(std::size_t strip, const std::byte* state) {
  const StripLayout& layout = geometry_.layout;
  Strip& own = strips_[strip];
  own.last_score = layout.cell_in_border(pair_.border, own.blocks.end * block_steps - 1,
                                         layout.cell_in_state(state, layout.rows() - 1));
  return reaches_end(strip);
}

}  // namespace yoke::align::kernels
