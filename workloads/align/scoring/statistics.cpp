// Finds a scoring in BLAST's tables, to get its Karlin-Altschul parameters and its default gap costs.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <utility>

#include "scoring/blast_parameters.hpp"
#include "scoring/composition.hpp"
#include "scoring/letters.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::align {
namespace {

bool score_alike(const Substitution& first, const Substitution& second, std::string_view letters) {
  if (!std::ranges::all_of(letters, [&](char letter) { return first.accepts(letter); })) return false;
  for (const char query : letters) {
    for (const char target : letters) {
      if (first.score(query, target) != second.score(query, target)) return false;
    }
  }
  return true;
}

/// Returns the rows for the matrix that scores the 20 amino acids as `substitution` does, if BLAST has one.
std::span<const BlastpRow> blastp_rows_for(const Substitution& substitution) {
  for (std::span<const BlastpRow> rest = blastp_rows; !rest.empty();) {
    const std::string_view name = rest.front().matrix;
    const auto count = static_cast<std::size_t>(std::ranges::count(rest, name, &BlastpRow::matrix));
    const Substitution matrix =
        name == "IDENTITY" ? Substitution::match_mismatch(9, -5, Alphabet::protein) : Substitution::named(name).value();
    if (score_alike(substitution, matrix, amino_acids)) return rest.first(count);
    rest = rest.subspan(count);
  }
  return {};
}

/// Whether the scores of `substitution` for A, C, G and T are a positive multiple of those in `row`.
bool is_multiple_of(const Substitution& substitution, const BlastnRow& row) {
  if (!substitution.accepts('A') || !substitution.accepts('C')) return false;
  const int match = substitution.score('A', 'A');
  const int mismatch = substitution.score('A', 'C');
  return match > 0 && match * row.penalty == mismatch * row.reward &&
         score_alike(substitution, Substitution::match_mismatch(match, mismatch, Alphabet::nucleotide), "ACGT");
}

std::optional<KarlinAltschul> blastp_statistics(const Scoring& scoring) {
  for (const BlastpRow& row : blastp_rows_for(scoring.substitution)) {
    if (scoring.gap_open == row.existence + row.extension && scoring.gap_extend == row.extension) return row.statistics;
  }
  return std::nullopt;
}

template <typename Compare>
std::optional<KarlinAltschul> blastn_statistics(const Scoring& scoring, std::span<const BlastnRow> rows, Compare fits) {
  const std::int64_t extension = scoring.gap_extend;
  const std::int64_t existence = scoring.gap_open - extension;
  for (const BlastnRow& row : rows) {
    if (!is_multiple_of(scoring.substitution, row)) continue;
    const std::int64_t match = scoring.substitution.score('A', 'A');
    if (fits(existence * row.reward, row.existence * match) && fits(extension * row.reward, row.extension * match)) {
      return KarlinAltschul{row.statistics.lambda * row.reward / static_cast<double>(match), row.statistics.k,
                            row.statistics.entropy};
    }
  }
  return std::nullopt;
}

}  // namespace

double KarlinAltschul::bit_score(std::int64_t score) const {
  return (lambda * static_cast<double>(score) - std::log(k)) / std::numbers::ln2;
}

double KarlinAltschul::search_space(std::uint64_t query_length, std::uint64_t database_residues,
                                    std::uint64_t database_sequences) const {
  const auto space_without = [&](double edge) {
    // A sequence keeps at least 1 / K letters, and an empty one must not look significant.
    const auto shortened = [&](std::uint64_t letters, double lost) {
      const double length = std::max(1.0, static_cast<double>(letters));
      return std::max(length - lost, std::min(length, 1 / k));
    };
    const auto sequences = static_cast<double>(std::max<std::uint64_t>(database_sequences, 1));
    const double residues = shortened(database_residues, sequences * edge);
    return shortened(query_length, edge) *
           std::max(residues, std::min(static_cast<double>(database_residues), sequences / k));
  };
  // The edge is the length of a chance alignment in the search space that is left without the edge.
  double edge = 0;
  for (int iteration = 0; entropy > 0 && iteration < 8; ++iteration) {
    edge = (edge + std::max(0.0, std::log(k * space_without(edge)) / entropy + length_offset)) / 2;
  }
  return space_without(edge);
}

double KarlinAltschul::e_value(std::int64_t score, std::uint64_t query_length, std::uint64_t database_residues,
                               std::uint64_t database_sequences) const {
  const double space = search_space(query_length, database_residues, database_sequences);
  const double expected = std::exp2(std::log2(space) - bit_score(score));
  // Many parsers refuse a subnormal number.
  return expected < std::numeric_limits<double>::min() ? 0 : expected;
}

std::optional<KarlinAltschul> published_statistics(const Scoring& scoring) {
  std::optional<KarlinAltschul> found = scoring.substitution.alphabet() == Alphabet::protein
                                            ? blastp_statistics(scoring)
                                            : blastn_statistics(scoring, blastn_rows, std::ranges::equal_to{});
  if (found) {
    // This is the estimate of Altschul et al. (2001).
    const double ungapped = UngappedStatistics(scoring.substitution).columns_per_score();
    found->length_offset = std::min(0.0, 2 * scoring.gap_open * (ungapped - found->lambda / found->entropy));
    return found;
  }
  if (scoring.substitution.alphabet() == Alphabet::protein) return std::nullopt;
  return blastn_statistics(scoring, blastn_ungapped_rows, std::ranges::greater_equal{});
}

Scoring with_default_gaps(Substitution substitution) {
  const int scale = substitution.scale();
  if (substitution.alphabet() == Alphabet::protein) {
    const std::span<const BlastpRow> rows = blastp_rows_for(substitution);
    if (rows.empty()) return {std::move(substitution), 12 * scale, scale};
    return {std::move(substitution), rows.front().existence + rows.front().extension, rows.front().extension};
  }

  Scoring scoring{std::move(substitution), 7 * scale, 2 * scale};
  if (published_statistics(scoring)) return scoring;
  // blastn refuses its default gap costs with these scores, so take the first costs that it supports for them.
  for (const BlastnRow& row : blastn_rows) {
    if (!is_multiple_of(scoring.substitution, row)) continue;
    const int multiple = scoring.substitution.score('A', 'A') / row.reward;
    scoring.gap_open = std::min((row.existence + row.extension) * multiple, max_scoring_value);
    scoring.gap_extend = std::min(row.extension * multiple, max_scoring_value);
    break;
  }
  return scoring;
}

}  // namespace yoke::align
