#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "io/cigar.hpp"
#include "io/text_formats.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t block_columns = 60;

/// An alignment spelled out, one character a column.
struct SpelledAlignment {
  std::string query;
  std::string middle;
  std::string target;
};

SpelledAlignment spell_out(const Hit& hit, const Substitution& substitution) {
  const Alignment& alignment = hit.alignment;
  std::string query = hit.query->letters.substr(alignment.query_begin, alignment.query_end - alignment.query_begin);
  if (alignment.strand == Strand::reverse) query = reverse_complement(query);

  SpelledAlignment rows;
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

/// Numbers one sequence's lines, from block to block.
struct RowRuler {
  std::string_view label;
  std::int64_t next_position = 1;
  std::int64_t step = 1;

  /// A line of gaps alone shows the position before it at both ends, as in EMBOSS.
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
  const auto share = [&](std::uint64_t part) {
    return fmt::format("{}/{} ({:.1f}%)", part, counts.columns(),
                       100.0 * static_cast<double>(part) / static_cast<double>(counts.columns()));
  };
  text += fmt::format(", strand {}, identities {}, gaps {}\n\n", static_cast<char>(hit.alignment.strand),
                      share(counts.matches), share(counts.gap_columns));
}

}  // namespace

void append_pretty(std::string& text, const Hit& hit, const WriterOptions& options) {
  append_pretty_heading(text, hit);

  const Alignment& alignment = hit.alignment;
  const bool reverse = alignment.strand == Strand::reverse;
  RowRuler query{.label = "Query ",
                 .next_position = reverse ? alignment.query_end : alignment.query_begin + 1,
                 .step = reverse ? -1 : 1};
  RowRuler target{.label = "Target", .next_position = alignment.target_begin + 1};
  const std::size_t number_width = std::to_string(std::max(alignment.query_end, alignment.target_end)).size();
  const std::string indent(target.label.size() + number_width + 2, ' ');

  const SpelledAlignment rows = spell_out(hit, options.scoring.substitution);
  for (std::size_t column = 0; column < rows.middle.size(); column += block_columns) {
    query.append_line(text, rows.query.substr(column, block_columns), number_width);
    text += indent + rows.middle.substr(column, block_columns) + '\n';
    target.append_line(text, rows.target.substr(column, block_columns), number_width);
    text += '\n';
  }
}

}  // namespace yoke::align
