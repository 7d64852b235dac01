#include "kernels/diagonal_transition/diagonal_transition.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/diagonal_transition/front_step.hpp"
#include "kernels/traceback_path.hpp"

namespace yoke::align::kernels {
namespace {

constexpr std::int32_t unreached = INT32_MIN / 2;
/// With larger costs, most fronts would be empty or mostly padding.
constexpr std::int32_t max_step_cost = 128;
/// Copying a longer sequence would take too long between two checks for cancellation.
constexpr std::size_t max_transition_length = 1 << 26;

bool has_only_bases(Codes codes) {
  Code bits = 0;
  for (const Code code : codes) bits |= code;
  return bits < base_count;
}

}  // namespace

DiagonalTransition::Costs::Costs(const Rules& rules)
    : mismatch(2 * (rules.match() - rules.mismatch())),
      open(2 * rules.open + rules.match()),
      extend(2 * rules.extend + rules.match()) {
  unit = std::max(std::gcd(mismatch, std::gcd(open, extend)), 1);
  for (std::int32_t* cost : {&mismatch, &open, &extend}) *cost /= unit;
}

/// How far the search of a pair may go before another kernel would have been faster, and the memory that this takes.
struct DiagonalTransition::Limits {
  Limits(const Costs& costs, std::size_t rows, std::size_t columns)
      : padding(std::max(costs.mismatch, costs.open) / costs.extend + 2) {
    // A point takes as long as some 40 cells. The narrowest band takes as long as about 1,000 cells for each row.
    constexpr std::size_t max_points = 1 << 21;
    const std::size_t points =
        std::min(max_points, 64 + std::min(rows, columns) * std::min<std::size_t>(std::max(rows, columns), 1000) / 40);
    radius = static_cast<std::int32_t>(std::sqrt(static_cast<float>(points) / static_cast<float>(costs.extend)));
    cost = costs.open + radius * costs.extend - 1;
    width = 2 * (static_cast<std::size_t>(radius + padding) + front_overrun) + 1;
    overrun = cost / std::min(costs.mismatch, costs.extend) + 2 * match_overrun;
    gap_slots = costs.extend + 1;
    // No front is wider than one of the cost `open`, plus two diagonals for each extension after that.
    stored_points = (cost + 1) * (2 * static_cast<std::size_t>(padding) + 3) +
                    static_cast<std::size_t>(costs.extend) * radius * radius + front_overrun;
    bytes = Arena::footprint(rows + overrun) + Arena::footprint(columns + overrun) +
            Arena::footprint((cost + 1) * sizeof(Front)) +
            Arena::footprint(((2 * gap_slots + 1) * width + stored_points) * sizeof(std::int32_t));
  }

  /// Whether the work that is left looks well within the limit, once `spent` has reached a `share` of the rows. The
  /// work grows with the square of the cost. Chance may explain one standard deviation of what is spent.
  bool is_worth_going_on(double spent, double step, double share) const {
    const double expected = std::max(spent - step - std::sqrt(spent * step), 0.0) / std::max(share, 1e-9);
    return expected * expected - spent * spent < 0.6 * cost * cost;
  }

  std::int32_t padding;  // the unreached diagonals on each side of a front, which later fronts read
  std::int32_t radius;
  std::int32_t cost;
  std::size_t width;    // of the widest front, with its padding
  std::size_t overrun;  // how far past its end a sequence is read
  std::size_t gap_slots;
  std::size_t stored_points;
  std::size_t bytes;
};

/// The search of one pair. It goes on past the sequences' ends, where nothing matches, and so needs no test for them.
class DiagonalTransition::Search {
 public:
  Search(const Costs& costs, const Limits& limits, Codes query, Codes target, Arena arena)
      : costs_(costs),
        limits_(limits),
        query_(padded(query, 0xFE, arena)),
        target_(padded(target, 0xFF, arena)),
        fronts_(arena.take<Front>(limits.cost + 1)),
        nothing_(arena.take<std::int32_t>((2 * limits.gap_slots + 1) * limits.width + limits.stored_points) +
                 limits.width / 2),
        unused_(nothing_ + (2 * limits.gap_slots + 1) * limits.width - limits.width / 2) {
    std::fill_n(nothing_ - limits.width / 2, limits.width, unreached);
    // The first front is a step from a mismatch before the matrix's corner.
    constexpr std::array<std::int32_t, front_overrun> before_corner{-1};
    fronts_[0] = {};
    fill(fronts_[0], before_corner.data(), nothing_, {});
    fronts_[0].deletions = fronts_[0].insertions = nullptr;
  }

  std::span<Front> fronts(std::int32_t cost) const { return {fronts_, static_cast<std::size_t>(cost) + 1}; }
  /// Returns the furthest row that has been reached on any diagonal.
  std::int32_t furthest() const { return furthest_; }

  /// Computes the front of `cost` from those of all lower costs.
  const Front& advance(std::int32_t cost) {
    const auto earlier = [&](std::int32_t step) { return cost >= step ? fronts_[cost - step] : Front(); };
    const std::int32_t* mismatched = earlier(costs_.mismatch).rows;
    const std::int32_t* opened = earlier(costs_.open).rows;
    const Front extended = earlier(costs_.extend);
    const bool has_gaps = opened != nullptr || extended.deletions != nullptr;
    Front& front = fronts_[cost] = {};
    if (!has_gaps && mismatched == nullptr) return front;

    for (; next_widening_ <= cost; next_widening_ += costs_.extend) ++radius_;
    front.radius = radius_;
    fill(front, mismatched, opened, extended);
    if (!has_gaps) front.deletions = front.insertions = nullptr;
    return front;
  }

 private:
  const Code* padded(Codes codes, Code filler, Arena& arena) const {
    Code* copy = arena.take<Code>(codes.size() + limits_.overrun);
    std::fill_n(std::ranges::copy(codes, copy).out, limits_.overrun, filler);
    return copy;
  }

  /// Computes a front whose radius is set. An array that is null reaches no diagonal.
  void fill(Front& front, const std::int32_t* mismatched, const std::int32_t* opened, const Front& extended) {
    const std::int32_t radius = front.radius;
    front.rows = unused_ + radius + limits_.padding;
    unused_ = front.rows + radius + limits_.padding + 1;
    gap_slot_ = gap_slot_ + 1 == limits_.gap_slots ? 0 : gap_slot_ + 1;
    front.deletions = nothing_ + (2 * gap_slot_ + 1) * limits_.width;
    front.insertions = front.deletions + limits_.width;
    const auto or_nothing = [this](const std::int32_t* rows) { return rows ? rows : nothing_; };
    furthest_ = std::max(furthest_, take_step_({query_, target_, radius, or_nothing(mismatched), or_nothing(opened),
                                                or_nothing(extended.deletions), or_nothing(extended.insertions),
                                                front.rows, front.deletions, front.insertions}));
    for (std::int32_t beyond = radius + 1; beyond <= radius + limits_.padding; ++beyond)
      front.rows[-beyond] = front.rows[beyond] = unreached;
    for (std::int32_t* gaps : {front.deletions, front.insertions})
      gaps[-radius - 2] = gaps[-radius - 1] = gaps[radius + 1] = gaps[radius + 2] = unreached;
  }

  TakeFrontStep take_step_ = front_step_function();
  const Costs& costs_;
  const Limits& limits_;
  const Code* query_;
  const Code* target_;
  Front* fronts_;
  std::int32_t* nothing_;  // a front that reaches no diagonal, followed by a ring of the latest fronts' gaps
  std::int32_t* unused_;
  std::size_t gap_slot_ = 0;
  std::int32_t radius_ = 0;
  std::int32_t next_widening_ = costs_.open;  // the cost of a gap that reaches beyond `radius_`
  std::int32_t furthest_ = 0;
};

bool DiagonalTransition::applies_to(const Rules& rules) {
  if (rules.mode != Mode::global || !rules.bases_are_match_mismatch) return false;
  const Costs costs(rules);
  return costs.mismatch > 0 && costs.extend > 0 && std::max(costs.mismatch, costs.open) <= max_step_cost;
}

std::size_t DiagonalTransition::scratch_bytes(const Rules& rules, std::size_t query_length, std::size_t target_length) {
  return applies_to(rules) ? Limits(Costs(rules), query_length, target_length).bytes : 0;
}

DiagonalTransition::DiagonalTransition(const Rules& rules, const Team& team, Arena arena)
    : rules_(rules), team_(team), arena_(arena), costs_(rules) {}

std::int32_t DiagonalTransition::score(Codes query, Codes target) {
  const Limits limits(costs_, query.size(), target.size());
  const std::int64_t rows = std::ssize(query);
  const std::int64_t last_diagonal = std::ssize(target) - rows;
  if (std::abs(last_diagonal) > limits.radius || query.size() > max_transition_length ||
      limits.bytes > arena_.bytes_left())
    return no_score;
  if (!rules_.is_match_mismatch && !(has_only_bases(query) && has_only_bases(target))) return no_score;

  Search search(costs_, limits, query, target, arena_);
  std::int32_t cost = 0;
  for (const Front* front = search.fronts(0).data();
       front->rows == nullptr || front->radius < std::abs(last_diagonal) || front->rows[last_diagonal] < rows;
       front = &search.advance(cost)) {
    if (++cost > limits.cost) return no_score;
    if (cost % 16 != 0) continue;
    team_.throw_if_cancelled();
    if (!limits.is_worth_going_on(cost, costs_.open,
                                  static_cast<double>(search.furthest()) / static_cast<double>(rows)))
      return no_score;
  }
  fronts_ = search.fronts(cost);
  return static_cast<std::int32_t>((rules_.match() * (rows + std::ssize(target)) - std::int64_t{cost} * costs_.unit) /
                                   2);
}

void DiagonalTransition::trace(Codes query, Codes target, std::int32_t score, Alignment& alignment) const {
  TracebackPath path(rules_, query, target, {score, query.size(), target.size()}, alignment);
  path.follow_scores([this](std::size_t row, std::size_t column, std::int64_t cell) {
    const std::int64_t cost = (rules_.match() * static_cast<std::int64_t>(row + column) - 2 * cell) / costs_.unit;
    const auto diagonal = static_cast<std::int64_t>(column - row);
    if (cost < 0) return false;
    const Front& front = fronts_[cost];
    return front.rows != nullptr && std::abs(diagonal) <= front.radius &&
           front.rows[diagonal] >= static_cast<std::int64_t>(row);
  });
  path.finish();
}

}  // namespace yoke::align::kernels
