// What the strip kernel reads at the edges of a strip: the sequences, the first state and the border above. This file
// is included once for each instruction set.

#if defined(YOKE_ALIGN_STRIP_EDGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_STRIP_EDGES_INL
#undef YOKE_ALIGN_STRIP_EDGES_INL
#else
#define YOKE_ALIGN_STRIP_EDGES_INL
#endif

#include <algorithm>
#include <type_traits>

#include "kernels/cancellable.hpp"
#include "kernels/simd_tools-inl.hpp"
#include "kernels/wavefront/strip.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

template <class T>
void prepare_strips(const StripPair& pair, const Team& team) {
  constexpr std::size_t lanes = lanes_of<T>;
  const StripKernel& kernel = pair.kernel;

  T* HWY_RESTRICT query = reinterpret_cast<T*>(pair.query_lanes);
  cancellable_fill<T>(team, query, kernel.query_lanes_bytes(pair.query.size()) / sizeof(T), pad_code);
  cancellable_for(team, pair.query.size(), [query, codes = pair.query](std::size_t row) {
    const std::size_t within = row % (lanes * lane_rows);
    query[row - within + within % lane_rows * lanes + (lanes - 1 - within / lane_rows)] = static_cast<T>(codes[row]);
  });

  const std::size_t columns = pair.target.size();
  const Code* HWY_RESTRICT target = pair.target.data();
  cancellable_fill<T>(team, reinterpret_cast<T*>(pair.target_lanes), 2 * kernel.target_half(columns), pad_code);
  T* HWY_RESTRICT even = reinterpret_cast<T*>(pair.target_lanes) + kernel.target_padding() / 2;
  T* HWY_RESTRICT odd = even + kernel.target_half(columns);
  cancellable_for(team, columns / 2, [=](std::size_t i) {
    even[i] = static_cast<T>(target[2 * i]);
    odd[i] = static_cast<T>(target[2 * i + 1]);
  });
  if (columns % 2 == 1) even[columns / 2] = static_cast<T>(target[columns - 1]);

  if (pair.rules.mode == Mode::local) return;  // the border starts as zeros
  T* HWY_RESTRICT border = reinterpret_cast<T*>(pair.border);
  const std::size_t stride = kernel.layout.linear ? 1 : 2;
  cancellable_for(team, columns, [&](std::size_t column) {
    const std::int64_t top = pair.rules.top(column + 1);
    border[column * stride + stride - 1] = static_cast<T>(top - pair.rules.open);
    border[column * stride] = static_cast<T>(top);
  });
}

template <class T>
void start_strip(const StripPair& pair, std::size_t strip, std::byte* state) {
  constexpr std::size_t lanes = lanes_of<T>;
  constexpr StripLayout layout{lanes, sizeof(T)};
  const Rules& rules = pair.rules;
  T* vectors = reinterpret_cast<T*>(state);
  // Scores fall linearly down the first column, so all lanes get the same stored values and only their offsets differ.
  const std::int64_t first = rules.mode == Mode::local ? pair.kernel.floor : pair.kernel.anchor;
  const std::int64_t slope = rules.left(2) - rules.left(1);
  const auto fill = [vectors](std::size_t vector, std::int64_t value) {
    std::fill_n(vectors + vector * lanes, lanes, static_cast<T>(value));
  };
  for (std::size_t row = 0; row < lane_rows; ++row) {
    const std::int64_t cell = first + static_cast<std::int64_t>(row) * slope;
    fill(StripLayout::cells_at + row, cell);
    fill(StripLayout::deletions_at + row, cell - rules.open);
    if (row % group_rows != 0) continue;
    fill(StripLayout::insertions_at + row / group_rows, cell - rules.open);
    fill(StripLayout::corners_at + row / group_rows, cell - slope);
  }
  if (strip == 0) vectors[StripLayout::corners_at * lanes + lanes - 1] = static_cast<T>(first - rules.left(1));

  auto* offsets = reinterpret_cast<std::int32_t*>(vectors + StripLayout::offsets_at * lanes);
  for (std::size_t row = 0; row < layout.rows(); row += lane_rows) {
    offsets[layout.wide_index(layout.lane_of(row))] =
        static_cast<std::int32_t>(rules.left(strip * layout.rows() + row + 1) - first);
  }
}

/// A cell that lies r rows below the given one and x columns left of it scores at least `score - gap_cost(r + x) - x *
/// highest`. An insertion reaches the end of its diagonal in the given cell's column, and along a diagonal H rises by
/// no more than `highest` for each step.
template <class T>
void start_strip_within(const StripPair& pair, std::int32_t score, std::byte* state) {
  constexpr std::size_t lanes = lanes_of<T>;
  constexpr StripLayout layout{lanes, sizeof(T)};
  const Rules& rules = pair.rules;
  const StripKernel& kernel = pair.kernel;
  const auto fall = [&rules](std::size_t rows, std::size_t columns) {
    return static_cast<std::int32_t>((rows + columns) * rules.extend + columns * rules.highest);
  };
  T* vectors = reinterpret_cast<T*>(state);
  auto* offsets = reinterpret_cast<std::int32_t*>(vectors + StripLayout::offsets_at * lanes);
  std::array<std::int32_t, lanes> first_rows;  // as stored
  for (std::size_t row = 0; row < layout.rows(); row += lane_rows) {
    const std::int32_t cell = score - (rules.open - rules.extend) - fall(row + 1, row / group_rows + 1);
    const std::int32_t offset = std::max(cell - kernel.anchor, rules.mode == Mode::local ? -kernel.floor : no_score);
    offsets[layout.wide_index(layout.lane_of(row))] = offset;
    first_rows[layout.lane_of(row)] = cell - offset;
  }
  const auto fill = [&, floor = kernel.floor](std::size_t vector, std::int32_t below_first, std::int32_t gap) HWY_ATTR {
    T* HWY_RESTRICT values = vectors + vector * lanes;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      values[lane] = static_cast<T>(std::max(first_rows[lane] - below_first, floor) - gap);
    }
  };
  for (std::size_t row = 0; row < lane_rows; ++row) {
    const std::size_t group = row / group_rows;
    fill(StripLayout::cells_at + row, fall(row, group), 0);
    fill(StripLayout::deletions_at + row, fall(row, group), rules.open);
    if (row % group_rows == 0) fill(StripLayout::corners_at + group, fall(row, group) - rules.extend, 0);
    if ((row + 1) % group_rows == 0) fill(StripLayout::insertions_at + group, fall(row, group), rules.open);
  }
}

template <class T, bool Linear>
std::int32_t border_rise(const StripPair& pair, std::size_t from, std::size_t to) {
  // The border has only the low bits of H, but neighbours differ by less than half the range of `T`.
  constexpr std::size_t stride = Linear ? 1 : 2;
  const auto* border = reinterpret_cast<const std::make_unsigned_t<T>*>(pair.border);
  std::int32_t rise = 0;
  for (std::size_t step = from; step < to; ++step) {
    rise += static_cast<T>(border[(step + 1) * stride] - border[step * stride]);
  }
  return rise;
}

template <class T, bool Linear>
void extend_border(const StripPair& pair, IndexRange steps, std::int32_t score) {
  constexpr std::size_t stride = Linear ? 1 : 2;
  const std::int32_t open = pair.rules.open;
  const std::int32_t extend = pair.rules.extend;
  const std::int32_t floor = pair.rules.mode == Mode::local ? 0 : no_score;
  T* HWY_RESTRICT border = reinterpret_cast<T*>(pair.border);
  for (std::size_t step = steps.begin; step < steps.end; ++step, score -= extend) {
    border[step * stride] = static_cast<T>(std::max(score, floor));
    if constexpr (!Linear) border[step * stride + 1] = static_cast<T>(std::max(score, floor) - open);
  }
}

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
