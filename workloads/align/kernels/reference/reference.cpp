#include "kernels/reference/reference.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace yoke::align::kernels {
namespace {

constexpr std::int64_t impossible = std::numeric_limits<std::int64_t>::min() / 2;

/// Gotoh's three scores for the first i query residues against the first j target residues.
struct ReferenceCell {
  std::int64_t h = 0;           // the best score of any alignment
  std::int64_t e = impossible;  // the best score of one that ends with a deletion
  std::int64_t f = impossible;  // the best score of one that ends with an insertion
};

using ReferenceMatrix = std::vector<std::vector<ReferenceCell>>;

ReferenceMatrix fill_reference(const Rules& rules, Codes query, Codes target) {
  ReferenceMatrix cells(query.size() + 1, std::vector<ReferenceCell>(target.size() + 1));
  for (std::size_t j = 0; j <= target.size(); ++j) cells[0][j].h = rules.top(j);
  for (std::size_t i = 1; i <= query.size(); ++i) {
    cells[i][0].h = rules.left(i);
    for (std::size_t j = 1; j <= target.size(); ++j) {
      ReferenceCell& cell = cells[i][j];
      cell.e = std::max(cells[i][j - 1].h - rules.open, cells[i][j - 1].e - rules.extend);
      cell.f = std::max(cells[i - 1][j].h - rules.open, cells[i - 1][j].f - rules.extend);
      const std::int64_t diagonal = cells[i - 1][j - 1].h + rules.scores[query[i - 1]][target[j - 1]];
      cell.h = std::max({diagonal, cell.e, cell.f, rules.mode == Mode::local ? 0 : impossible});
    }
  }
  return cells;
}

bool may_end(Mode mode, bool query_done, bool target_done) {
  switch (mode) {
    case Mode::local: return true;
    case Mode::global: return query_done && target_done;
    case Mode::semiglobal: return query_done || target_done;
    case Mode::infix: return query_done;
  }
  return false;
}

bool may_begin(Mode mode, std::size_t i, std::size_t j, std::int64_t best) {
  return mode == Mode::local ? best == 0 : may_end(mode, i == 0, j == 0);
}

/// Returns the cell where the best alignment ends. A tie goes to the first in the target, then the first in the query.
std::pair<std::size_t, std::size_t> best_end(const ReferenceMatrix& cells, Mode mode) {
  std::pair<std::size_t, std::size_t> end;
  std::int64_t best = impossible;
  for (std::size_t j = 0; j < cells[0].size(); ++j) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i][j].h <= best || !may_end(mode, i + 1 == cells.size(), j + 1 == cells[0].size())) continue;
      best = cells[i][j].h;
      end = {i, j};
    }
  }
  return end;
}

Cigar runs_of(const std::vector<Edit>& last_to_first) {
  Cigar cigar;
  for (const Edit edit : last_to_first) {
    if (cigar.empty() || cigar.back().edit != edit) cigar.push_back({edit, 0});
    ++cigar.back().length;
  }
  std::ranges::reverse(cigar);
  return cigar;
}

}  // namespace

Alignment align_reference(const Rules& rules, Codes query, Codes target) {
  const ReferenceMatrix cells = fill_reference(rules, query, target);
  const auto [query_end, target_end] = best_end(cells, rules.mode);

  // The traceback prefers the diagonal, then a deletion, then an insertion. Among gaps it prefers the shortest.
  std::vector<Edit> edits;
  std::size_t i = query_end;
  std::size_t j = target_end;
  while (!may_begin(rules.mode, i, j, cells[i][j].h)) {
    const ReferenceCell cell = cells[i][j];
    std::size_t gap = 1;
    if (i > 0 && j > 0 && cell.h == cells[i - 1][j - 1].h + rules.scores[query[i - 1]][target[j - 1]]) {
      edits.push_back(query[--i] == target[--j] ? Edit::match : Edit::mismatch);
    } else if (i == 0 || cell.h == cell.e) {
      while (cells[i][j - gap].h - rules.gap_cost(gap) != cell.h) ++gap;
      edits.insert(edits.end(), gap, Edit::deletion);
      j -= gap;
    } else {
      while (cells[i - gap][j].h - rules.gap_cost(gap) != cell.h) ++gap;
      edits.insert(edits.end(), gap, Edit::insertion);
      i -= gap;
    }
  }
  if (edits.empty()) return {};
  return {.score = static_cast<std::int32_t>(cells[query_end][target_end].h),
          .query_begin = static_cast<std::uint32_t>(i),
          .query_end = static_cast<std::uint32_t>(query_end),
          .target_begin = static_cast<std::uint32_t>(j),
          .target_end = static_cast<std::uint32_t>(target_end),
          .cigar = runs_of(edits)};
}

}  // namespace yoke::align::kernels
