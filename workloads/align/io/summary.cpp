#include "yoke/align/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/aligned_letters.hpp"
#include "scoring/letters.hpp"

namespace yoke::align {
namespace {

double percentage(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

/// The letters of the two sequences before and after the alignment, on the strand that was aligned.
struct Overhangs {
  explicit Overhangs(const Hit& hit) {
    const Alignment& found = hit.alignment;
    const bool reverse = found.query_is_reversed();
    const std::string query = reverse ? reverse_complement(hit.query->letters) : hit.query->letters;
    const std::size_t begin = reverse && !found.cigar.empty() ? query.size() - found.query_end : found.query_begin;
    before = {query.substr(0, begin), hit.target->letters.substr(0, found.target_begin)};
    after = {query.substr(begin + found.query_end - found.query_begin), hit.target->letters.substr(found.target_end)};
  }

  AlignedRows before;
  AlignedRows after;
};

/// Appends columns in which each of the two sequences has its `letters` opposite gaps.
void append_end_gaps(AlignedRows& rows, const AlignedRows& letters) {
  rows.query += letters.query + std::string(letters.target.size(), '-');
  rows.target += std::string(letters.query.size(), '-') + letters.target;
}

HitSummary count_from_cigar(const Cigar& cigar) {
  HitSummary counts;
  for (const auto& [edit, length] : cigar) {
    const bool is_gap = edit == Edit::insertion || edit == Edit::deletion;
    (is_gap ? counts.gaps : edit == Edit::match ? counts.matches : counts.mismatches) += length;
    counts.gap_opens += is_gap ? 1 : 0;
    counts.columns += length;
  }
  counts.edit_distance = counts.columns - counts.matches;
  counts.identity = percentage(counts.matches, counts.columns);
  return counts;
}

std::uint64_t count_gap_opens(std::string_view row) {
  std::uint64_t opens = 0;
  for (std::size_t at = row.find('-'); at != std::string_view::npos; at = row.find('-', row.find_first_not_of('-', at)))
    ++opens;
  return opens;
}

/// Counts column by column, which unknown letters and end gaps make necessary.
HitSummary count_from_rows(const AlignedRows& rows, const Substitution& substitution, bool translated) {
  const bool has_bases = substitution.alphabet() == Alphabet::nucleotide;
  // Where unknown bases score as mismatches, they count as mismatches too.
  const bool has_unknown_bases = has_bases && substitution.identical('N', 'N');
  const auto is_unknown = [&](char letter) {
    return translated ? letter == 'X' : has_unknown_bases && is_unknown_base(letter);
  };
  const auto is_definite = [&](char letter) { return !has_bases || std::has_single_bit(bases_allowed(letter)); };

  HitSummary counts{.columns = rows.query.size(), .edit_distance = rows.query.size()};
  counts.gap_opens = count_gap_opens(rows.query) + count_gap_opens(rows.target);
  std::uint64_t known_columns = 0;
  for (std::size_t column = 0; column < counts.columns; ++column) {
    const char query = rows.query[column];
    const char target = rows.target[column];
    const bool is_known = !is_unknown(query) && !is_unknown(target);
    known_columns += is_known ? 1 : 0;
    if (query == '-' || target == '-') {
      ++counts.gaps;
    } else if (is_known && substitution.identical(query, target)) {
      ++counts.matches;
      if (is_definite(query) && is_definite(target)) --counts.edit_distance;
    } else if (is_known) {
      ++counts.mismatches;
    }
  }
  counts.identity = percentage(counts.matches, known_columns);
  return counts;
}

}  // namespace

HitSummary summarize(const Hit& hit, const Scoring& scoring) {
  const Alignment& found = hit.alignment;
  const bool translated = found.query_frame != 0 || found.target_frame != 0;
  const bool needs_letters = translated || scoring.counts_end_gaps ||
                             (scoring.substitution.alphabet() == Alphabet::nucleotide && has_ambiguous_bases(hit));
  HitSummary summary = needs_letters ? count_from_rows(aligned_rows(hit, scoring), scoring.substitution, translated)
                                     : count_from_cigar(found.cigar);
  summary.query_coverage = percentage(found.query_end - found.query_begin, hit.query->letters.size());
  summary.target_coverage =
      std::min(100.0, percentage(found.target_end - found.target_begin, hit.target->letters.size()));
  return summary;
}

AlignedRows aligned_rows(const Hit& hit, const Scoring& scoring) {
  AlignedRows middle = rows_of_cigar(hit);
  if (!scoring.counts_end_gaps) return middle;
  const Overhangs overhangs(hit);
  AlignedRows rows;
  append_end_gaps(rows, overhangs.before);
  rows.query += middle.query;
  rows.target += middle.target;
  append_end_gaps(rows, overhangs.after);
  return rows;
}

std::string frame_text(const Alignment& alignment) {
  const std::int8_t query = alignment.query_frame;
  const std::int8_t target = alignment.target_frame;
  if (query != 0 && target != 0) return fmt::format("{:+d}/{:+d}", query, target);
  return query + target == 0 ? "0" : fmt::format("{:+d}", query + target);
}

}  // namespace yoke::align
