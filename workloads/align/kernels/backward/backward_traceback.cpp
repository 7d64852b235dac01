#include "kernels/backward/backward_traceback.hpp"

#include <algorithm>
#include <cstdlib>

namespace yoke::align::kernels {

std::size_t BackwardTraceback::scratch_bytes(std::size_t rows, std::size_t goal_bytes) {
  constexpr std::size_t max_target_bytes = 1 << 20;
  return SuffixScores::query_bytes(rows) + Arena::footprint(std::min(goal_bytes, max_target_bytes));
}

bool BackwardTraceback::trace(const LanePair& pair, const PassPeaks& peaks, Alignment& alignment) {
  if (pair.score == 0) {
    TracebackPath(rules_, pair.query, pair.target, {0, 0, 0}, alignment).finish();
    return true;
  }
  // Each of these limits is about the time that the wavefront kernel takes for the pair.
  const std::size_t cells = pair.query.size() * pair.target.size() + (1 << 15);
  steps_left_ = static_cast<std::ptrdiff_t>(std::min<std::size_t>(cells / 16, 1 << 20));
  if (!suffixes_.compute(pair, peaks, cells) || !mark_alignments(pair)) return false;

  // The path sees only the part of the matrix from `first_` on, which shortens its searches for gaps.
  TracebackPath path(rules_, pair.query.subspan(first_.row), pair.target.subspan(first_.column),
                     {pair.score, end_.row - first_.row, end_.column - first_.column}, alignment);
  path.follow([&](std::size_t row, std::size_t column) -> std::int64_t {
    const std::int16_t* stored = suffixes_.find(first_.row + row, first_.column + column);
    return stored != nullptr && *stored < 0 ? pair.score + SuffixScores::zero + *stored : no_score;
  });
  path.finish();
  alignment.query_begin += first_.row;
  alignment.query_end += first_.row;
  alignment.target_begin += first_.column;
  alignment.target_end += first_.column;
  return true;
}

bool BackwardTraceback::mark_alignments(const LanePair& pair) {
  first_ = {UINT32_MAX, UINT32_MAX};
  end_ = {};
  for (std::size_t index = suffixes_.columns().begin; index < suffixes_.columns().end; ++index) {
    const SuffixScores::Column& column = suffixes_.column(index);
    if (!column.has_start) continue;
    for (std::uint32_t row = 0; row < column.rows; ++row) {
      if (column.cells[row] != SuffixScores::zero + pair.score) continue;
      const Cell start{column.first_row + row, static_cast<std::uint32_t>(index)};
      first_ = {std::min(first_.row, start.row), std::min(first_.column, start.column)};
      queue_[0] = start;
      for (queued_ = 1; queued_ > 0 && steps_left_ > 0;) mark_diagonal(pair, queue_[--queued_]);
      if (steps_left_ <= 0) return false;
    }
  }
  if (end_.score == no_score) throw std::logic_error("a lane's score is in none of its suffix scores");
  return true;
}

void BackwardTraceback::mark_diagonal(const LanePair& pair, Cell cell) {
  for (std::int16_t* stored = suffixes_.find(cell.row, cell.column); *stored > 0; --steps_left_) {
    const std::int32_t value = *stored;
    *stored = static_cast<std::int16_t>(-value);
    if (value == SuffixScores::zero) {
      if (const EndCell end{pair.score, cell.row, cell.column}; end.beats(end_)) end_ = end;
      return;
    }
    queue_gaps(cell, {0, 1}, value);
    queue_gaps(cell, {1, 0}, value);
    const std::int32_t after = value - rules_.scores[pair.query[cell.row++]][pair.target[cell.column++]];
    stored = suffixes_.find(cell.row, cell.column);
    if (stored == nullptr || *stored != after) return;
  }
}

inline void BackwardTraceback::queue_gaps(Cell cell, Cell direction, std::int32_t stored) {
  // A cell inside the gap could open the rest of it. So its value has risen by at least the extensions so far.
  for (std::int32_t inside = stored + rules_.extend;; inside += rules_.extend, --steps_left_) {
    cell = {cell.row + direction.row, cell.column + direction.column};
    const std::int16_t* next = suffixes_.find(cell.row, cell.column);
    if (next == nullptr || std::abs(*next) < inside) return;
    if (*next != inside + rules_.open - rules_.extend) continue;
    if (queued_ == queue_.size()) {
      steps_left_ = 0;
      return;
    }
    queue_[queued_++] = cell;
  }
}

}  // namespace yoke::align::kernels
