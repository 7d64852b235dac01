#pragma once

// The traceback from the end of an alignment to its beginning. All CPU kernels use it, so they break ties alike.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

/// A cell where an alignment may end, and its score. `row` and `column` count the residues consumed.
struct EndCell {
  std::int32_t score = no_score;
  std::size_t row = 0;
  std::size_t column = 0;

  /// Whether this end is better. Of equal scores, the one earlier in the target wins, and then the one earlier in the
  /// query.
  bool beats(const EndCell& other) const {
    return std::tuple(score, other.column, other.row) > std::tuple(other.score, column, row);
  }
};

/// Returns the best end in row 0 or column 0 of the matrix, where nothing of one sequence is consumed. The kernels do
/// not compute those boundary cells.
inline EndCell best_boundary_end(const Rules& rules, std::size_t rows, std::size_t columns) {
  if (rules.mode == Mode::infix) return {static_cast<std::int32_t>(rules.left(rows)), rows, 0};
  if (rules.mode != Mode::global) return {0, 0, 0};
  if (rows > 0 && columns > 0) return {};
  return {static_cast<std::int32_t>(rules.left(rows) + rules.top(columns)), rows, columns};
}

/// The bits that the wavefront kernel records about each cell for the traceback.
enum class TraceFlag : std::uint8_t {
  from_diagonal,      ///< H came from the diagonal neighbour.
  from_deletion,      ///< H equals E. This matters only if H did not come from the diagonal.
  deletion_extends,   ///< The deletion that leaves this cell extends an earlier one, and does not open here.
  insertion_extends,  ///< The same for the insertion that leaves this cell.
  has_sought_score,   ///< H equals `StripRecord::sought`.
};
inline constexpr std::size_t trace_flag_count = 5;

/// Builds an alignment by tracing back from its end to its beginning. It writes to `alignment` and reuses its storage.
class TracebackPath {
 public:
  TracebackPath(const Rules& rules, Codes query, Codes target, const EndCell& end, Alignment& alignment)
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

  /// Whether the traceback has more to do: it has reached neither the matrix's boundary nor a local alignment's start.
  bool in_progress() const { return row_ > 0 && column_ > 0 && !stopped_; }
  /// The positions, counted from 0, of the query residue and the target residue of the current cell.
  std::size_t row() const { return row_ - 1; }
  std::size_t column() const { return column_ - 1; }

  /// Steps back over a run of equal bases, which needs no cell.
  ///
  /// H never rises along a diagonal by more than the highest score. So where a pair of residues has that score, the
  /// diagonal is always a best way into the cell.
  void skip_matches() {
    if (within_gap_ || !rules_.bases_are_match_mismatch || !in_progress()) return;
    std::size_t length = equal_bases_before(query_.data() + row_, target_.data() + column_, std::min(row_, column_));
    if (length == 0) return;
    if (rules_.mode == Mode::local && static_cast<std::int64_t>(length) * rules_.highest >= score_) {
      length = score_ / rules_.highest;
      stopped_ = true;
    }
    add(Edit::match, length);
    row_ -= length;
    column_ -= length;
    score_ -= static_cast<std::int64_t>(length) * rules_.highest;
  }

  /// Takes one step back. `holds(flag)` must return whether a `TraceFlag` is set for the current cell.
  template <class Holds>
  void step(const Holds& holds) {
    if (within_gap_) {
      within_gap_ = holds(run_.edit == Edit::deletion ? TraceFlag::deletion_extends : TraceFlag::insertion_extends);
      score_ += within_gap_ ? rules_.extend : rules_.open;
    }
    if (within_gap_) return take_gap(run_.edit, 1);
    if (holds(TraceFlag::from_diagonal)) return take_diagonal();
    within_gap_ = true;
    take_gap(holds(TraceFlag::from_deletion) ? Edit::deletion : Edit::insertion, 1);
  }

  /// Traces all the way back from H values alone, which `cell(row, column)` must return.
  template <class Cell>
  void follow(const Cell& cell) {
    follow_scores([&](std::size_t row, std::size_t column, std::int64_t score) { return cell(row, column) == score; });
  }

  /// Traces all the way back. `reaches(row, column, score)` must return whether H of that cell is `score`. It is never
  /// asked about a score below H.
  template <class Reaches>
  void follow_scores(const Reaches& reaches) {
    for (skip_matches(); in_progress(); skip_matches()) {
      if (reaches(row_ - 1, column_ - 1, score_ - rules_.scores[query_[row()]][target_[column()]])) {
        take_diagonal();
        continue;
      }
      const auto to_the_left = [&](std::size_t gap, std::int64_t score) { return reaches(row_, column_ - gap, score); };
      const auto above = [&](std::size_t gap, std::int64_t score) { return reaches(row_ - gap, column_, score); };
      const std::size_t deleted = shortest_gap(column_, to_the_left);
      const std::size_t length = deleted > 0 ? deleted : shortest_gap(row_, above);
      if (length == 0) throw std::logic_error("a recorded cell has no way into it");
      take_gap(deleted > 0 ? Edit::deletion : Edit::insertion, length);
      score_ += rules_.gap_cost(length);
    }
  }

  /// Adds the gaps along the matrix's boundary, and completes the alignment.
  void finish() {
    if (row_ > 0 && (rules_.mode == Mode::global || rules_.mode == Mode::infix)) take_gap(Edit::insertion, row_);
    if (column_ > 0 && rules_.mode == Mode::global) take_gap(Edit::deletion, column_);
    if (run_.length > 0) alignment_.cigar.push_back(run_);
    std::ranges::reverse(alignment_.cigar);
    alignment_.query_begin = static_cast<std::uint32_t>(row_);
    alignment_.target_begin = static_cast<std::uint32_t>(column_);
  }

 private:
  /// Returns how many of the `limit` codes before both positions are the same bases.
  static std::size_t equal_bases_before(const Code* query, const Code* target, std::size_t limit) {
    static_assert(std::endian::native == std::endian::little && base_count == 4);
    constexpr std::uint64_t beyond_bases = 0xFCFCFCFCFCFCFCFC;
    std::size_t length = 0;
    for (std::uint64_t a = 0, b = 0; length + sizeof a <= limit; length += sizeof a) {
      std::memcpy(&a, query - length - sizeof a, sizeof a);
      std::memcpy(&b, target - length - sizeof b, sizeof b);
      if (const std::uint64_t stops = (a ^ b) | (a & beyond_bases)) return length + std::countl_zero(stops) / 8;
    }
    while (length < limit && *(query - length - 1) < base_count && *(query - length - 1) == *(target - length - 1))
      ++length;
    return length;
  }

  /// Returns the length of the shortest gap that explains the current score, or 0 if none up to `longest` does.
  /// `starts_at(length, score)` must return whether the cell where a gap of that length starts has that score.
  template <class StartsAt>
  std::size_t shortest_gap(std::size_t longest, const StartsAt& starts_at) const {
    const std::int64_t highest_cell = rules_.highest * static_cast<std::int64_t>(std::min(row_, column_));
    std::int64_t needed = score_ + rules_.open;
    for (std::size_t length = 1; length <= longest && needed <= highest_cell; ++length, needed += rules_.extend) {
      if (starts_at(length, needed)) return length;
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
  std::int64_t score_;  // the score of the part not yet traced
  CigarRun run_;        // the run being built
  bool within_gap_ = false;
  bool stopped_;
};

}  // namespace yoke::align::kernels
