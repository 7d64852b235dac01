#include "kernels/pruning/live_diagonals.hpp"

#include <algorithm>

namespace yoke::align::kernels {
namespace {

/// Returns the last number up to `highest` for which `holds` is true. It must be true from 0 up to that number.
template <class Holds>
std::int64_t last_where(std::int64_t highest, const Holds& holds) {
  for (std::int64_t lowest = holds(highest) ? highest : 0; lowest < highest;) {
    const std::int64_t middle = (lowest + highest + 1) / 2;
    holds(middle) ? lowest = middle : highest = middle - 1;
  }
  return highest;
}

}  // namespace

LiveDiagonals::LiveDiagonals(const Rules& rules, std::size_t rows, std::size_t columns, std::int32_t min_score)
    : rules_(rules),
      rows_(static_cast<std::int64_t>(rows)),
      columns_(static_cast<std::int64_t>(columns)),
      min_score_(min_score),
      prunes_(Band::is_possible(rules, rows, columns)),
      range_{-rows_, columns_} {
  if (best_rest(0, 0) < min_score) {
    range_ = {0, -1};
  } else if (prunes_) {
    range_ = {-last_where(rows_, [&](std::int64_t row) { return rules.left(row) + best_rest(row, 0) >= min_score; }),
              last_where(columns_,
                         [&](std::int64_t column) { return rules.top(column) + best_rest(0, column) >= min_score; })};
  }
}

std::int64_t LiveDiagonals::best_rest(std::int64_t row, std::int64_t column) const {
  // The gap that must come may be open already, so only its extensions count.
  const std::int64_t rows = rows_ - row;
  const std::int64_t columns = columns_ - column;
  const std::int64_t pairs = std::min(rows, columns);
  std::int64_t gaps = 0;
  if (rules_.mode == Mode::global || rules_.mode == Mode::infix) gaps += rows - pairs;
  if (rules_.mode == Mode::global) gaps += columns - pairs;
  return pairs * rules_.highest - gaps * rules_.extend;
}

void LiveDiagonals::narrow(const Band& band, std::size_t strip, std::int32_t reached) {
  min_score_ = std::max<std::int64_t>(min_score_, reached);
  if (!prunes_ || min_score_ == no_score) return;
  const auto row = static_cast<std::int64_t>((strip + 1) * band.geometry().layout.rows());
  // Only the last cell of each block is tested. A deletion leads to it from any other, and loses at most this much.
  const std::int64_t margin = rules_.open + std::int64_t{block_steps} * (2 * rules_.extend + rules_.highest);
  const std::optional<IndexRange> live = band.columns_where(strip, [&](std::size_t column, std::int32_t score) {
    return score + best_rest(row, static_cast<std::int64_t>(column)) + margin >= min_score_;
  });
  if (!live) {
    range_ = {0, -1};
    return;
  }
  // While the first column is live, so may be the diagonals that start further down in it.
  if (live->begin > 0) range_.lowest = std::max(range_.lowest, static_cast<std::int64_t>(live->begin) - row);
  range_.highest = std::min(range_.highest, static_cast<std::int64_t>(live->end) - 1 - row);
}

}  // namespace yoke::align::kernels
