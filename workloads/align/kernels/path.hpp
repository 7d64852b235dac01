#pragma once

// The walk back from an alignment's end, which settles all ties alike for every kernel.

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

inline constexpr std::int32_t no_score = INT32_MIN;

/// A cell of the matrix, counted in residues consumed, and its score.
struct End {
  std::int32_t score = no_score;
  std::size_t row = 0;
  std::size_t column = 0;

  /// The rule for ties: first in the target, then first in the query.
  bool beats(const End& other) const {
    return std::tuple(score, other.column, other.row) > std::tuple(other.score, column, row);
  }
};

/// The best end that consumes nothing of one sequence, and so lies on the matrix's rim, which no kernel computes.
inline End best_on_rim(const Rules& rules, std::size_t rows, std::size_t columns) {
  if (rules.mode == Mode::infix) return {static_cast<std::int32_t>(rules.left(rows)), rows, 0};
  if (rules.mode != Mode::global) return {0, 0, 0};
  if (rows > 0 && columns > 0) return {};
  return {static_cast<std::int32_t>(rules.left(rows) + rules.top(columns)), rows, columns};
}

/// What a walk may need to know of a cell.
enum class Fact : std::uint8_t {
  from_diagonal,
  from_deletion,
  /// A gap that leaves the cell did better to begin before it.
  deletion_began_before,
  insertion_began_before,
  has_sought_score,
};
inline constexpr std::size_t fact_count = 5;

/// An alignment under construction, from its end to its beginning. Reuses the storage of `alignment`.
class Path {
 public:
  Path(const Rules& rules, Codes query, Codes target, const End& end, Alignment& alignment)
      : rules_(rules),
        query_(query),
        target_(target),
        alignment_(alignment),
        row_(end.row),
        column_(end.column),
        score_(end.score),
        stopped_(rules.mode == Mode::local && end.score == 0) {
    alignment.score = end.score;
    alignment.query_end = static_cast<std::uint32_t>(end.row);
    alignment.target_end = static_cast<std::uint32_t>(end.column);
    alignment.cigar.clear();
  }

  /// Whether the next cell to look at is off the rim.
  bool open() const { return row_ > 0 && column_ > 0 && !stopped_; }
  /// That cell's residues, from 0.
  std::size_t row() const { return row_ - 1; }
  std::size_t column() const { return column_ - 1; }

  /// Takes one step back, given whether each fact `holds` of that cell.
  template <class Holds>
  void step(const Holds& holds) {
    if (within_gap_) {
      within_gap_ = holds(run_.edit == Edit::deletion ? Fact::deletion_began_before : Fact::insertion_began_before);
      score_ += within_gap_ ? rules_.extend : rules_.open;
    }
    if (within_gap_) return take_gap(run_.edit, 1);
    if (holds(Fact::from_diagonal)) return take_diagonal();
    within_gap_ = true;
    take_gap(holds(Fact::from_deletion) ? Edit::deletion : Edit::insertion, 1);
  }

  /// Walks all the way, given only each cell's score: `cell(rows, columns)`.
  template <class Cell>
  void follow(const Cell& cell) {
    while (open()) {
      if (cell(row_ - 1, column_ - 1) + rules_.scores[query_[row()]][target_[column()]] == score_) {
        take_diagonal();
        continue;
      }
      const std::size_t deleted =
          shortest_gap(column_, [&](std::size_t length) { return cell(row_, column_ - length); });
      const std::size_t length =
          deleted > 0 ? deleted : shortest_gap(row_, [&](std::size_t rows) { return cell(row_ - rows, column_); });
      if (length == 0) throw std::logic_error("a recorded cell has no way into it");
      take_gap(deleted > 0 ? Edit::deletion : Edit::insertion, length);
      score_ += rules_.gap_cost(length);
    }
  }

  /// Adds the gaps along the matrix's rim, and completes the alignment.
  void finish() {
    if (row_ > 0 && (rules_.mode == Mode::global || rules_.mode == Mode::infix)) take_gap(Edit::insertion, row_);
    if (column_ > 0 && rules_.mode == Mode::global) take_gap(Edit::deletion, column_);
    if (run_.length > 0) alignment_.cigar.push_back(run_);
    std::ranges::reverse(alignment_.cigar);
    alignment_.query_begin = static_cast<std::uint32_t>(row_);
    alignment_.target_begin = static_cast<std::uint32_t>(column_);
  }

 private:
  /// 0 if no gap of up to `longest` leads from `before(length)` to this cell.
  template <class Before>
  std::size_t shortest_gap(std::size_t longest, const Before& before) const {
    const std::int64_t highest_cell = rules_.highest * static_cast<std::int64_t>(std::min(row_, column_));
    std::int64_t needed = score_ + rules_.open;
    for (std::size_t length = 1; length <= longest && needed <= highest_cell; ++length, needed += rules_.extend) {
      if (before(length) == needed) return length;
    }
    return 0;
  }

  void take_diagonal() {
    const Code query = query_[--row_];
    const Code target = target_[--column_];
    add(query == target ? Edit::match : Edit::mismatch, 1);
    score_ -= rules_.scores[query][target];
    stopped_ = score_ == 0 && rules_.mode == Mode::local;
  }

  void take_gap(Edit edit, std::size_t length) {
    add(edit, length);
    (edit == Edit::deletion ? column_ : row_) -= length;
  }

  void add(Edit edit, std::size_t length) {
    if (run_.edit != edit && run_.length > 0) alignment_.cigar.push_back(std::exchange(run_, {}));
    run_ = {edit, run_.length + static_cast<std::uint32_t>(length)};
  }

  const Rules& rules_;
  Codes query_;
  Codes target_;
  Alignment& alignment_;
  std::size_t row_;
  std::size_t column_;
  std::int64_t score_;  // of the part not yet walked
  CigarRun run_;        // the one being walked
  bool within_gap_ = false;
  bool stopped_;
};

}  // namespace yoke::align::kernels
