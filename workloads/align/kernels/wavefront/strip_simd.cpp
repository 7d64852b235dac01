// The strip kernel, which strip.hpp describes. Highway compiles this file once for each instruction set.

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/wavefront/strip.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wavefront/strip_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/wavefront/strip_edges-inl.hpp"
#include "kernels/wavefront/strip_offsets-inl.hpp"
#include "kernels/wavefront/strip_scores-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

/// Which special cases the inner loop handles. Each mode is compiled separately, so the interior pays for none of them.
enum class BoundaryMode {
  interior,        // every lane is inside the matrix, and no cell can be the end
  interior_local,  // every lane is inside the matrix, H is at least zero, and any cell can be the end
  masked,          // lanes outside the matrix keep their state, and only selected rows can hold the end
  recording,       // like `masked`, and the trace flags of every cell are stored
};

/// Advances one strip by some blocks, in lanes of type `T`. With `Linear` gap costs it needs only H, and not E or F.
template <class T, template <class> class Scores, bool Linear>
class Strip {
 public:
  static std::int32_t advance(const StripPair& pair, std::size_t strip, std::size_t first, std::size_t end,
                              std::byte* state, StripRecord record) {
    Strip self(pair, strip, state);
    if (record.blocks) {
      self.run<BoundaryMode::recording>(first, end, record);
    } else if (self.watches_last_row_) {
      self.run<BoundaryMode::masked>(first, end, {});
    } else {
      const std::size_t first_step = strip * layout.skew();
      const std::size_t inner_first = std::clamp(divide_up(first_step + layout.skew() - 1, block_steps), first, end);
      const std::size_t inner_end = std::clamp((first_step + pair.target.size()) / block_steps, inner_first, end);
      if (first < inner_first) self.run<BoundaryMode::masked>(first, inner_first, {});
      const auto run_inner = pair.rules.mode == Mode::local ? &Strip::run<BoundaryMode::interior_local>
                                                            : &Strip::run<BoundaryMode::interior>;
      if (inner_first < inner_end) (self.*run_inner)(inner_first, inner_end, {});
      if (inner_end < end) self.run<BoundaryMode::masked>(inner_end, end, {});
    }
    return self.best_end();
  }

 private:
  using V = Vector<T>;
  using Range = LaneRange<T>;
  static constexpr std::size_t lanes = lanes_of<T>;
  static constexpr StripLayout layout{lanes, sizeof(T), Linear};
  static constexpr std::size_t border_stride = Linear ? 1 : 2;

  /// The anti-diagonal that is held in registers. Its members are in the order of the state in `StripLayout`.
  struct AntiDiagonal {
    std::array<V, lane_rows> cells;         // H
    std::array<V, lane_rows> deletions;     // E for the next column
    std::array<V, lane_groups> insertions;  // F for the row below each group
    std::array<V, lane_groups> corners;     // H above and to the left of each group's next cell
  };

  /// The values that stay the same from one renewal of the offsets to the next.
  struct Constants {
    const Scores<T>& scores;

    V open;
    V extend;
    V floor;
    V sought;

    V rebasing;     // converts values from the offset of the lane above to that of this lane
    T last_offset;  // the offset of the bottom lane, which writes the border
  };

  Strip(const StripPair& pair, std::size_t strip, std::byte* state)
      : peaks_(WideLanes<T>::filled(no_score)),
        pair_(pair),
        query_(reinterpret_cast<const T*>(pair.query_lanes) + strip * layout.rows()),
        state_(reinterpret_cast<T*>(state)),
        first_step_(static_cast<std::ptrdiff_t>(strip * layout.skew())),
        last_row_(pair.query.size() - 1 - strip * layout.rows()),
        watches_last_row_((pair.rules.mode == Mode::semiglobal || pair.rules.mode == Mode::infix) &&
                          last_row_ < layout.rows()) {
    for (std::size_t row = 0; row < lane_rows; ++row) {
      end_caps_[row] = splat<T>(!watches_last_row_ || row == last_row_ % lane_rows ? Range::highest : Range::lowest);
    }
  }

  /// Calls `visit(vector, index)` for each vector of `front` that is in use, with its index in the stored state.
  template <class Visit>
  static HWY_INLINE void for_each_vector(AntiDiagonal& front, const Visit& visit) {
    HWY_UNROLL(lane_rows)  // without early unrolling, GCC keeps `front` in memory
    for (std::size_t row = 0; row < lane_rows; ++row) {
      visit(front.cells[row], StripLayout::cells_at + row);
      if constexpr (!Linear) visit(front.deletions[row], StripLayout::deletions_at + row);
    }
    HWY_UNROLL(lane_groups)
    for (std::size_t group = 0; group < lane_groups; ++group) {
      if constexpr (!Linear) visit(front.insertions[group], StripLayout::insertions_at + group);
      visit(front.corners[group], StripLayout::corners_at + group);
    }
  }

  template <BoundaryMode Boundary>
  HWY_NOINLINE void run(std::size_t first, std::size_t end, StripRecord record) {
    const Tag<T> tag;
    Scores<T> scores(pair_, query_);
    AntiDiagonal front;

    T* state = state_;
    for_each_vector(front, [state](V& v, std::size_t at) HWY_ATTR { v = hn::Load(Tag<T>(), state + at * lanes); });
    auto offsets = WideLanes<T>::load(state + StripLayout::offsets_at * lanes);

    const std::size_t blocks_per_offset = Boundary == BoundaryMode::recording ? 1 : pair_.kernel.blocks_per_offset;
    for (std::size_t block = first; block < end;) {
      const Constants constants = renew_offsets(front, offsets, scores, record.sought);
      V best = splat<T>(Range::lowest);
      for (const std::size_t stop = std::min(end, block + blocks_per_offset); block < stop; ++block) {
        const std::ptrdiff_t column = static_cast<std::ptrdiff_t>(block * block_steps) - first_step_;
        scores.begin_block(column, end - block);
        T* border = reinterpret_cast<T*>(pair_.border) + block * block_steps * border_stride;
        // The first lane's two groups are at an even column and the odd one before it. They swap parity at each step.
        const T* leading = reinterpret_cast<const T*>(pair_.target_lanes) + (column + block_steps + 2) / 2;
        const T* trailing = leading + pair_.kernel.target_half(pair_.target.size()) - 1;
        for (std::size_t step = 0; step < block_steps; ++step, border += border_stride) {
          const std::array<V, lane_groups> codes{hn::LoadU(tag, leading), hn::LoadU(tag, trailing)};
          take_step<Boundary>(front, constants, codes, step, border, best, record.blocks);
          leading = std::exchange(trailing, leading) + 1;
        }
      }
      const WideLanes<T> peaks = offsets.plus(best);
      if constexpr (Boundary != BoundaryMode::interior) peaks_.raise_to(peaks);
      if constexpr (Boundary == BoundaryMode::recording) {
        peaks.store(record.blocks + StripLayout::flags_bytes);
        record.blocks += layout.record_block_bytes();
      }
    }
    for_each_vector(front, [state](V& v, std::size_t at) HWY_ATTR { hn::Store(v, Tag<T>(), state + at * lanes); });
    offsets.store(state + StripLayout::offsets_at * lanes);
  }

  /// Changes each lane's offset so that its first row is stored as the kernel's `anchor`, and adjusts `front` to match.
  HWY_INLINE Constants renew_offsets(AntiDiagonal& front, WideLanes<T>& offsets, const Scores<T>& scores,
                                     std::int32_t sought) const {
    const V before = offsets.low_bits();
    offsets = offsets.plus(front.cells[0]);
    offsets.add(-pair_.kernel.anchor);
    offsets.raise_to(WideLanes<T>::filled(pair_.rules.mode == Mode::local ? -pair_.kernel.floor : no_score));
    // These sums may wrap around. They are still exact, because each true result lies in the lane's range.
    const V now = offsets.low_bits();
    const V change = hn::Sub(before, now);
    for_each_vector(front, [&change](V& v, std::size_t /*at*/) HWY_ATTR { v = hn::Add(v, change); });
    return {scores,
            splat<T>(pair_.rules.open),
            splat<T>(pair_.rules.extend),
            splat<T>(pair_.kernel.floor),
            hn::Sub(splat<T>(sought), now),
            hn::Sub(shift_down<T>(now, splat<T>(0)), now),
            hn::GetLane(now)};
  }

  /// Shifts `values` one lane down the strip. The top lane reads `border`, and the bottom lane's value replaces it.
  static HWY_INLINE V pass_down(V values, T& border, const Constants& constants) {
    const V from_above = hn::Add(shift_down<T>(values, splat<T>(border)), constants.rebasing);
    border = static_cast<T>(static_cast<std::uint32_t>(hn::GetLane(values)) + constants.last_offset);
    return from_above;
  }

  template <BoundaryMode Boundary>
  HWY_INLINE void take_step(AntiDiagonal& front, const Constants& constants, const std::array<V, lane_groups>& codes,
                            std::size_t step, T* border, V& best, std::byte* flags) const {
    const V above = pass_down(front.cells.back(), border[0], constants);
    V insertion = above;
    V lower_insertion = above;
    if constexpr (!Linear) {
      insertion = pass_down(front.insertions.back(), border[1], constants);
      lower_insertion = front.insertions[0];
    }
    // The lower group goes first, while the upper group still holds the cells of the previous step.
    step_group<Boundary, 1>(front, constants, codes[1], front.cells[group_rows - 1], lower_insertion, step, best,
                            flags);
    step_group<Boundary, 0>(front, constants, codes[0], above, insertion, step, best, flags);
  }

  template <BoundaryMode Boundary, std::size_t Group>
  HWY_INLINE void step_group(AntiDiagonal& front, const Constants& constants, V codes, V above, V insertion,
                             std::size_t step, V& best, std::byte* flags) const {
    constexpr bool all_inside = Boundary == BoundaryMode::interior || Boundary == BoundaryMode::interior_local;
    const auto outside = hn::Eq(codes, splat<T>(pad_code));
    const auto update = [&outside](V& held, V value)
                            HWY_ATTR { held = all_inside ? value : hn::IfThenElse(outside, held, value); };
    // Add each diagonal term one row early, so that the cell to the left can be overwritten in its register.
    V next_diagonal = hn::Add(front.corners[Group], constants.scores.score(step, Group * group_rows, codes));
    update(front.corners[Group], above);

    HWY_UNROLL(group_rows)
    for (std::size_t row = Group * group_rows; row < (Group + 1) * group_rows; ++row) {
      const V diagonal = next_diagonal;
      const V left = front.cells[row];
      if ((row + 1) % group_rows != 0) next_diagonal = hn::Add(left, constants.scores.score(step, row + 1, codes));
      const auto note = [=](TraceFlag flag, hn::Mask<Tag<T>> holds) HWY_ATTR {
        if constexpr (Boundary != BoundaryMode::recording) return;
        hn::StoreMaskBits(Tag<T>(), holds,
                          reinterpret_cast<std::uint8_t*>(flags + StripLayout::flag_word_offset(step, row, flag)));
      };
      const V gapless = Boundary == BoundaryMode::interior ? diagonal : hn::Max(diagonal, constants.floor);
      if constexpr (Linear) {
        const V neighbour = hn::Max(left, above);
        above = hn::Max(gapless, hn::Sub(neighbour, constants.open));
        note(TraceFlag::from_deletion, hn::Eq(left, neighbour));
      } else {
        above = hn::Max(hn::Max(gapless, front.deletions[row]), insertion);
        const V opened = hn::Sub(above, constants.open);
        const V longer_deletion = hn::Sub(front.deletions[row], constants.extend);
        const V longer_insertion = hn::Sub(insertion, constants.extend);
        note(TraceFlag::from_deletion, hn::Eq(front.deletions[row], above));
        note(TraceFlag::deletion_extends, hn::Gt(longer_deletion, opened));
        note(TraceFlag::insertion_extends, hn::Gt(longer_insertion, opened));
        update(front.deletions[row], hn::Max(longer_deletion, opened));
        insertion = hn::Max(longer_insertion, opened);
      }
      note(TraceFlag::from_diagonal, hn::Eq(diagonal, above));
      note(TraceFlag::has_sought_score, hn::Eq(constants.sought, above));
      update(front.cells[row], above);
      best = hn::Max(best, all_inside ? above : hn::Min(front.cells[row], end_caps_[row]));
    }
    if constexpr (!Linear) front.insertions[Group] = insertion;
  }

  std::int32_t best_end() const {
    if (pair_.rules.mode == Mode::local) return peaks_.highest();
    if (!watches_last_row_) return no_score;
    std::array<std::int32_t, lanes> peaks;
    peaks_.store(peaks.data());
    return peaks[layout.wide_index(layout.lane_of(last_row_))];
  }

  WideLanes<T> peaks_;
  std::array<V, lane_rows> end_caps_;
  const StripPair& pair_;
  const T* query_;

  T* state_;
  std::ptrdiff_t first_step_;
  std::size_t last_row_;
  bool watches_last_row_;
};

/// Returns this variant of the kernel, or nothing if scores could drift out of the lanes' range within one block.
template <class T, template <class> class Scores, bool Linear = false>
std::optional<StripKernel> strip_kernel_of(const Rules& rules) {
  for (std::size_t blocks = 16; blocks > 0; --blocks) {
    const Drift drift = drift_within(rules, blocks * block_steps);
    const std::int64_t floor = LaneRange<T>::lowest + rules.undershoot();
    if (floor + drift.below + drift.above > LaneRange<T>::highest) continue;
    return StripKernel{.layout = {lanes_of<T>, sizeof(T), Linear},
                       .blocks_per_offset = blocks,
                       .floor = static_cast<std::int32_t>(floor),
                       .anchor = static_cast<std::int32_t>(floor + drift.below),
                       .prepare = prepare_strips<T>,
                       .start = start_strip<T>,
                       .start_within = start_strip_within<T>,
                       .border_rise = border_rise<T, Linear>,
                       .extend_border = extend_border<T, Linear>,
                       .advance = Strip<T, Scores, Linear>::advance};
  }
  return std::nullopt;
}

StripKernel choose_strip_kernel(const Rules& rules) {
  std::optional<StripKernel> kernel;
  if (rules.is_match_mismatch) {
    if (rules.open == rules.extend) kernel = strip_kernel_of<std::int8_t, StripMatchMismatch, true>(rules);
    if (!kernel) kernel = strip_kernel_of<std::int8_t, StripMatchMismatch>(rules);
    if (!kernel) kernel = strip_kernel_of<std::int16_t, StripMatchMismatch>(rules);
  } else if (rules.scores_fit_bytes()) {
    kernel = strip_kernel_of<std::int8_t, StripProfile>(rules);
    if (!kernel) kernel = strip_kernel_of<std::int16_t, StripProfile>(rules);
  }
  return kernel ? *kernel : strip_kernel_of<std::int32_t, StripTable>(rules).value();
}

}  // namespace
}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align::kernels {

HWY_EXPORT(choose_strip_kernel);

StripKernel strip_kernel(const Rules& rules) { return HWY_DYNAMIC_DISPATCH(choose_strip_kernel)(rules); }

Drift drift_within(const Rules& rules, std::size_t steps) {
  // Over k cells along a row or column, H falls by at most the cost of a gap of k, because that gap is one way to get
  // there. It rises by at most k matches plus that cost, because the better path could be cut short with such a gap.
  const auto fall = [&](std::size_t k) { return rules.gap_cost(k); };
  const auto rise = [&](std::size_t k) { return rules.gap_cost(k) + static_cast<std::int64_t>(k) * rules.highest; };
  // At the edge of a band, a gap that runs on may be charged as two. That can happen once for each strip that it meets.
  const std::int64_t reopening = rules.open - rules.extend;
  constexpr std::size_t fewest_strip_rows = 32;
  // Relative to its first row, a lane holds cells from 1 row up to 7 rows down, and from 2 columns back to `steps`
  // ahead.
  return {.below = std::max(rise(1), fall(lane_rows - 1)) + std::max(rise(2), fall(steps)) + 1 + 2 * reopening,
          .above =
              rise(lane_rows - 1) + rise(steps) + static_cast<std::int64_t>(2 + steps / fewest_strip_rows) * reopening};
}

}  // namespace yoke::align::kernels
#endif
