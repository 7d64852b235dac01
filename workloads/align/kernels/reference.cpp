#include "kernels/reference.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace yoke::align::kernels {
namespace {

constexpr std::int64_t impossible = std::numeric_limits<std::int64_t>::min() / 2;

/// The best scores of the first i query residues against the first j target residues.
struct ReferenceCell {
  std::int64_t best = 0;
  std::int64_t deletion = impossible;  // of alignments that end with one
  std::int64_t insertion = impossible;
};

using ReferenceMatrix = std::vector<std::vector<ReferenceCell>>;

ReferenceMatrix fill_reference(const Rules& rules, Codes query, Codes target) {
  ReferenceMatrix cells(query.size() + 1, std::vector<ReferenceCell>(target.size() + 1));
  for (std::size_t j = 0; j <= target.size(); ++j) cells[0][j].best = rules.top(j);
  for (std::size_t i = 1; i <= query.size(); ++i) {
    cells[i][0].best = rules.left(i);
    for (std::size_t j = 1; j <= target.size(); ++j) {
      ReferenceCell& cell = cells[i][j];
      cell.deletion = std::max(cells[i][j - 1].best - rules.open, cells[i][j - 1].deletion - rules.extend);
      cell.insertion = std::max(cells[i - 1][j].best - rules.open, cells[i - 1][j].insertion - rules.extend);
      const std::int64_t diagonal = cells[i - 1][j - 1].best + rules.scores[query[i - 1]][target[j - 1]];
      cell.best = std::max({diagonal, cell.deletion, cell.insertion, rules.mode == Mode::local ? 0 : impossible});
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

/// Of equal ends, the first in the target, then the first in the query.
std::pair<std::size_t, std::size_t> best_end(const ReferenceMatrix& cells, Mode mode) {
  std::pair<std::size_t, std::size_t> end;
  std::int64_t best = impossible;
  for (std::size_t j = 0; j < cells[0].size(); ++j) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i][j].best <= best || !may_end(mode, i + 1 == cells.size(), j + 1 == cells[0].size())) continue;
      best = cells[i][j].best;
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

  // Walking back, prefer the diagonal, then a deletion, then an insertion, and of gaps the shortest.
  std::vector<Edit> edits;
  std::size_t i = query_end;
  std::size_t j = target_end;
  while (!may_begin(rules.mode, i, j, cells[i][j].best)) {
    const ReferenceCell cell = cells[i][j];
    std::size_t gap = 1;
    if (i > 0 && j > 0 && cell.best == cells[i - 1][j - 1].best + rules.scores[query[i - 1]][target[j - 1]]) {
      edits.push_back(query[--i] == target[--j] ? Edit::match : Edit::mismatch);
    } else if (i == 0 || cell.best == cell.deletion) {
      while (cells[i][j - gap].best - rules.gap_cost(gap) != cell.best) ++gap;
      edits.insert(edits.end(), gap, Edit::deletion);
      j -= gap;
    } else {
      while (cells[i - gap][j].best - rules.gap_cost(gap) != cell.best) ++gap;
      edits.insert(edits.end(), gap, Edit::insertion);
      i -= gap;
    }
  }
  if (edits.empty()) return {};
  return {.score = static_cast<std::int32_t>(cells[query_end][target_end].best),
          .query_begin = static_cast<std::uint32_t>(i),
          .query_end = static_cast<std::uint32_t>(query_end),
          .target_begin = static_cast<std::uint32_t>(j),
          .target_end = static_cast<std::uint32_t>(target_end),
          .cigar = runs_of(edits)};
}

}  // namespace yoke::align::kernels
