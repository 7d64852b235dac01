// The `pretty` format, which shows an alignment to a reader in blocks of three lines: query, match marks and target.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "io/aligned_letters.hpp"
#include "io/text_formats.hpp"
#include "scoring/letters.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t block_columns = 60;

/// Returns the line between the rows, with `|` for identical letters and `+` for others that score above 0.
std::string match_marks(const AlignedRows& rows, const Substitution& substitution) {
  std::string marks(rows.query.size(), ' ');
  for (std::size_t column = 0; column < marks.size(); ++column) {
    const char query = rows.query[column];
    const char target = rows.target[column];
    if (query == '-' || target == '-') continue;
    if (substitution.score(query, target) > 0) marks[column] = '+';
    const bool is_unknown =
        substitution.alphabet() == Alphabet::nucleotide && (is_unknown_base(query) || is_unknown_base(target));
    if (!is_unknown && substitution.identical(query, target)) marks[column] = '|';
  }
  return marks;
}

/// Prints one sequence's lines with their first and last positions, and keeps count from block to block.
class NumberedRow {
 public:
  /// A translated sequence, whose `frame` is not 0, has three positions for each letter.
  NumberedRow(std::string_view label, std::int64_t begin, std::int64_t end, bool reverse, int frame)
      : label_(label),
        next_position_(reverse ? end : begin + 1),
        direction_(reverse ? -1 : 1),
        width_(frame == 0 ? 1 : 3) {}

  /// Appends one line. If it has only gaps, it shows the preceding position at both ends, as EMBOSS does.
  void append_line(std::string& text, std::string_view columns, std::size_t number_width) {
    const std::int64_t letters = std::ssize(columns) - std::ranges::count(columns, '-');
    const std::int64_t last = next_position_ + (letters * width_ - 1) * direction_;
    text += fmt::format("{} {:>{}} {} {}\n", label_, letters == 0 ? last : next_position_, number_width, columns, last);
    next_position_ = last + direction_;
  }

 private:
  std::string_view label_;
  std::int64_t next_position_;
  std::int64_t direction_;
  std::int64_t width_;
};

void append_pretty_heading(std::string& text, const Hit& hit, const Scoring& scoring) {
  const Alignment& alignment = hit.alignment;
  text +=
      fmt::format("Query:  {} (length {})\nTarget: {} (length {})\nScore {}", header_of(*hit.query),
                  hit.query->letters.size(), header_of(*hit.target), hit.target->letters.size(), score_text(alignment));
  if (hit.significance) text += fmt::format(" ({} bits, E-value {})", bit_score_text(hit), e_value_text(hit));
  if (alignment.cigar.empty()) {
    text += ", empty alignment\n\n";
    return;
  }
  const bool translated = alignment.query_frame != 0 || alignment.target_frame != 0;
  text +=
      translated ? ", frame " + frame_text(alignment) : fmt::format(", strand {}", static_cast<char>(alignment.strand));
  const HitSummary summary = summarize(hit, scoring);
  const auto matches = static_cast<double>(summary.matches);
  // Columns with unknown letters are left out of the identity.
  const double known_columns =
      summary.matches > 0 ? 100 * matches / summary.identity : static_cast<double>(summary.columns);
  text += fmt::format(", identities {}/{:.0f} ({:.1f}%), gaps {}/{} ({:.1f}%), query coverage {:.1f}%\n\n",
                      summary.matches, known_columns, summary.identity, summary.gaps, summary.columns,
                      100 * static_cast<double>(summary.gaps) / static_cast<double>(summary.columns),
                      summary.query_coverage);
}

}  // namespace

void append_pretty(std::string& text, const Hit& hit, const TextFormat& format) {
  const Scoring& scoring = format.options.scoring;
  append_pretty_heading(text, hit, scoring);

  Alignment shown = hit.alignment;
  if (scoring.counts_end_gaps) {
    shown.query_begin = shown.target_begin = 0;
    shown.query_end = static_cast<std::uint32_t>(hit.query->letters.size());
    shown.target_end = static_cast<std::uint32_t>(hit.target->letters.size());
  }
  NumberedRow query("Query ", shown.query_begin, shown.query_end, shown.query_is_reversed(), shown.query_frame);
  NumberedRow target("Target", shown.target_begin, shown.target_end, shown.target_frame < 0, shown.target_frame);
  const std::size_t number_width = std::to_string(std::max(shown.query_end, shown.target_end)).size();
  const std::string indent(std::string_view("Target").size() + number_width + 2, ' ');

  const AlignedRows rows = aligned_rows(hit, scoring);
  const std::string marks = match_marks(rows, scoring.substitution);
  for (std::size_t column = 0; column < marks.size(); column += block_columns) {
    query.append_line(text, rows.query.substr(column, block_columns), number_width);
    text += indent + marks.substr(column, block_columns) + '\n';
    target.append_line(text, rows.target.substr(column, block_columns), number_width);
    text += '\n';
  }
}

}  // namespace yoke::align
