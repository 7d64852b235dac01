// The recurrence of upper_bound.hpp, with a different target in each 8-bit lane. Highway compiles this file once for
// each instruction set.

#include <algorithm>

#include "kernels/upper_bound/bound_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/upper_bound/bound_lanes_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes/lane_scores-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {
namespace {

static_assert(bound_pass_columns == block_bytes, "a pass takes one transposed block of target codes");

/// Moves through the targets one pass of columns at a time, and takes each pass down all the queries.
class BoundLanes {
 public:
  BoundLanes(const Rules& rules, SequenceList queries, SequenceList targets, Arena arena,
             std::span<std::int32_t> bounds)
      : rules_(rules),
        queries_(queries),
        targets_(targets),
        bounds_(bounds),
        codes_(arena.take<std::int8_t>(row_bytes)),
        profile_(arena.take<std::int8_t>(code_count * row_bytes)) {
    std::size_t bytes = 0;
    for (std::size_t query = 0; query < queries.size(); ++query) {
      for (const Code code : queries[query]) codes_present_ |= 1U << code;
      bytes += state_bytes(query);
    }
    states_ = arena.take<std::int8_t>(bytes);
    std::fill_n(states_, bytes, zero_);
    target_in_lane_.fill(idle);
  }

  void run(const Team& team) {
    while (refill()) {
      team.throw_if_cancelled();
      take_codes(unread_, codes_);
      build_profile();
      std::int8_t* state = states_;
      for (std::size_t query = 0; query < queries_.size(); state += state_bytes(query++)) pass(queries_[query], state);
    }
  }

 private:
  using Bytes = Vector<std::int8_t>;
  static constexpr std::size_t row_bytes = bound_pass_columns * byte_lanes;
  static constexpr std::size_t groups = bound_pass_columns / group_columns;
  static constexpr std::size_t idle = SIZE_MAX;

  std::size_t state_bytes(std::size_t query) const { return bound_state_vectors(queries_[query].size()) * byte_lanes; }

  /// Gives the next target to each lane that has finished its own. Returns whether any lane has work.
  bool refill() {
    ceilings_.fill(INT8_MAX);
    for (std::size_t lane = 0; lane < byte_lanes; ++lane) {
      if (!unread_[lane].empty()) continue;
      if (target_in_lane_[lane] != idle) deliver(lane);
      if (started_ == targets_.size()) continue;
      target_in_lane_[lane] = started_;
      unread_[lane] = targets_[started_++];
      ceilings_[lane] = zero_;
    }
    return delivered_ < started_;
  }

  void deliver(std::size_t lane) {
    const std::int8_t* state = states_;
    for (std::size_t query = 0; query < queries_.size(); state += state_bytes(query++)) {
      if (state[lane] > bound_lane_limit(rules_)) continue;
      bounds_[query * targets_.size() + target_in_lane_[lane]] = state[lane] - zero_;
    }
    target_in_lane_[lane] = idle;
    ++delivered_;
  }

  void build_profile() {
    const Tag<std::int8_t> tag;
    for (std::uint32_t rest = codes_present_; rest != 0; rest &= rest - 1) {
      const std::size_t code = hwy::Num0BitsBelowLS1Bit_Nonzero32(rest);
      const std::array<std::int8_t, table_codes> scores = rules_.byte_scores[code];
      std::int8_t* const row = profile_ + code * row_bytes;
      for (std::size_t at = 0; at < row_bytes; at += byte_lanes) {
        hn::Store(look_up(scores, hn::Load(tag, codes_ + at)), tag, row + at);
      }
    }
  }

  /// Computes the pass from top to bottom. `state` has the highest h so far, and then for each row the H of the last
  /// column and the gap that leaves it to the right.
  HWY_NOINLINE void pass(Codes query, std::int8_t* HWY_RESTRICT state) const {
    const Tag<std::int8_t> tag;
    const Bytes open = splat<std::int8_t>(rules_.open);
    const Bytes extend = splat<std::int8_t>(rules_.extend);
    const Bytes extend_by_group = splat<std::int8_t>(rules_.extend * std::int64_t{group_columns});
    const Bytes zero = splat<std::int8_t>(zero_);
    const Bytes ceiling = hn::LoadU(tag, ceilings_.data());
    const std::int8_t* const profile = profile_;
    std::array<Bytes, bound_pass_columns> above;  // H in the row above, starting one column before the pass
    std::array<Bytes, groups> from_above;
    above.fill(zero);
    from_above.fill(zero);

    Bytes best = hn::Min(hn::Load(tag, state), ceiling);
    std::int8_t* edge = state + byte_lanes;
    for (const Code code : query) {
      const std::int8_t* scores = profile + code * row_bytes;
      Bytes last_cell = hn::Min(hn::Load(tag, edge), ceiling);
      Bytes from_left = hn::Min(hn::Load(tag, edge + byte_lanes), ceiling);
      HWY_UNROLL(4)
      for (std::size_t group = 0; group < groups; ++group, scores += group_columns * byte_lanes) {
        Bytes* const cells = &above[group * group_columns];
        std::array<Bytes, group_columns> h;
        for (std::size_t c = 0; c < group_columns; ++c)
          h[c] = hn::Add(cells[c], hn::Load(tag, scores + c * byte_lanes));
        const Bytes highest = hn::Max(hn::Max(h[0], h[1]), hn::Max(h[2], h[3]));
        best = hn::Max(best, highest);
        const Bytes opened = hn::Sub(highest, open);
        const Bytes gap = hn::Max(opened, hn::Max(from_left, from_above[group]));
        from_above[group] = hn::Max(opened, hn::Sub(gap, extend));
        from_left = hn::Max(opened, hn::Max(zero, hn::Sub(from_left, extend_by_group)));
        cells[0] = last_cell;
        for (std::size_t c = 1; c < group_columns; ++c) cells[c] = hn::Max(h[c - 1], gap);
        last_cell = hn::Max(h.back(), gap);
      }
      hn::Store(last_cell, tag, edge);
      hn::Store(from_left, tag, edge + byte_lanes);
      edge += 2 * byte_lanes;
    }
    hn::Store(best, tag, state);
  }

  // These have one element for each lane.
  std::array<Codes, byte_lanes> unread_{};
  std::array<std::size_t, byte_lanes> target_in_lane_{};
  /// No state is below `zero_`, even after an overflow. So a ceiling of `zero_` resets a lane that starts a target.
  std::array<std::int8_t, byte_lanes> ceilings_{};

  const Rules& rules_;
  SequenceList queries_;
  SequenceList targets_;
  std::span<std::int32_t> bounds_;
  std::int8_t zero_ = static_cast<std::int8_t>(bound_lane_zero(rules_));
  std::size_t started_ = 0;
  std::size_t delivered_ = 0;
  std::uint32_t codes_present_ = 0;
  std::int8_t* codes_;    // the targets' codes in each column of the pass
  std::int8_t* profile_;  // for each code of the queries, its scores in each column of the pass
  std::int8_t* states_ = nullptr;
};

void run_bound_lanes(const Rules& rules, SequenceList queries, SequenceList targets, const Team& team, Arena arena,
                     std::span<std::int32_t> bounds) {
  BoundLanes(rules, queries, targets, arena, bounds).run(team);
}

}  // namespace
}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::align::kernels {

HWY_EXPORT(run_bound_lanes);

void bound_in_lanes(const Rules& rules, SequenceList queries, SequenceList targets, const Team& team, Arena arena,
                    std::span<std::int32_t> bounds) {
  HWY_DYNAMIC_DISPATCH(run_bound_lanes)(rules, queries, targets, team, arena, bounds);
}

}  // namespace yoke::align::kernels
#endif
