// The `pretty` format, which shows an alignment to a reader in blocks of three lines: query, match marks and target.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "io/cigar.hpp"
#include "io/text_formats.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t block_columns = 60;

/// The three lines of an alignment, with one character for each column.
struct AlignmentLines {
  std::string query;
  std::string middle;
  std::string target;
};

AlignmentLines lines_of(const Hit& hit, const Substitution& substitution) {
  const Alignment& alignment = hit.alignment;
  std::string query = hit.query->letters.substr(alignment.query_begin, alignment.query_end - alignment.query_begin);
  if (alignment.strand == Strand::reverse) query = reverse_complement(query);

  AlignmentLines rows;
  std::size_t in_query = 0;
  std::size_t in_target = alignment.target_begin;
  for (const CigarRun& run : alignment.cigar) {
    for (std::uint32_t i = 0; i < run.length; ++i) {
      const char above = run.edit == Edit::deletion ? '-' : query.at(in_query++);
      const char below = run.edit == Edit::insertion ? '-' : hit.target->letters.at(in_target++);
      const bool similar = run.edit == Edit::mismatch && substitution.score(above, below) > 0;
      const char unless_identical = similar ? '+' : ' ';
      rows.query += above;
      rows.middle += run.edit == Edit::match ? '|' : unless_identical;
      rows.target += below;
    }
  }
  return rows;
}

/// Prints one sequence's lines with their first and last positions, and keeps count from block to block.
struct NumberedRow {
  std::string_view label;
  std::int64_t next_position = 1;
  std::int64_t step = 1;

  /// Appends one line. If it has only gaps, it shows the preceding position at both ends, as EMBOSS does.
  void append_line(std::string& text, std::string_view columns, std::size_t number_width) {
    const std::int64_t letters = std::ssize(columns) - std::ranges::count(columns, '-');
    const std::int64_t last = next_position + (letters - 1) * step;
    text += fmt::format("{} {:>{}} {} {}\n", label, letters == 0 ? last : next_position, number_width, columns, last);
    next_position = last + step;
  }
};

void append_pretty_heading(std::string& text, const Hit& hit) {
  text += fmt::format("Query:  {} (length {})\nTarget: {} (length {})\nScore {}", hit.query->name,
                      hit.query->letters.size(), hit.target->name, hit.target->letters.size(), hit.alignment.score);
  if (hit.significance) text += fmt::format(" ({} bits, E-value {})", bit_score_text(hit), e_value_text(hit));
  if (hit.alignment.cigar.empty()) {
    text += ", empty alignment\n\n";
    return;
  }
  const ColumnCounts counts = count_columns(hit.alignment.cigar);
  const auto ratio_text = [&](std::uint64_t part) {
    return fmt::format("{}/{} ({:.1f}%)", part, counts.columns(),
                       100.0 * static_cast<double>(part) / static_cast<double>(counts.columns()));
  };
  text += fmt::format(", strand {}, identities {}, gaps {}\n\n", static_cast<char>(hit.alignment.strand),
                      ratio_text(counts.matches), ratio_text(counts.gap_columns));
}

}  // namespace

void append_pretty(std::string& text, const Hit& hit, const WriterOptions& options) {
  append_pretty_heading(text, hit);

  const Alignment& alignment = hit.alignment;
  const bool reverse = alignment.strand == Strand::reverse;
  NumberedRow query{.label = "Query ",
                    .next_position = reverse ? alignment.query_end : alignment.query_begin + 1,
                    .step = reverse ? -1 : 1};
  NumberedRow target{.label = "Target", .next_position = alignment.target_begin + 1};
  const std::size_t number_width = std::to_string(std::max(alignment.query_end, alignment.target_end)).size();
  const std::string indent(target.label.size() + number_width + 2, ' ');

  const AlignmentLines rows = lines_of(hit, options.scoring.substitution);
  for (std::size_t column = 0; column < rows.middle.size(); column += block_columns) {
    query.append_line(text, rows.query.substr(column, block_columns), number_width);
    text += indent + rows.middle.substr(column, block_columns) + '\n';
    target.append_line(text, rows.target.substr(column, block_columns), number_width);
    text += '\n';
  }
}

}  // namespace yoke::align
