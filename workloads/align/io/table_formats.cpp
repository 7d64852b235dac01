// The output formats with one tab-separated line for each hit: TSV, BLAST's format 6, and PAF.

#include <fmt/format.h>

#include <concepts>
#include <string_view>
#include <utility>

#include "io/cigar.hpp"
#include "io/text_formats.hpp"

namespace yoke::align {
namespace {

void append_field(std::string& text, std::string_view field) { text += field; }
void append_field(std::string& text, Strand strand) { text += static_cast<char>(strand); }
void append_field(std::string& text, std::integral auto number) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size());
}

/// Puts a tab after each field.
void append_fields(std::string& text, const auto&... fields) { ((append_field(text, fields), text += '\t'), ...); }
void end_row(std::string& text) { text.back() = '\n'; }

}  // namespace

std::string bit_score_text(const Hit& hit) {
  return hit.significance ? fmt::format("{:.1f}", hit.significance->bit_score) : "nan";
}

std::string e_value_text(const Hit& hit) {
  return hit.significance ? fmt::format("{:.3g}", hit.significance->e_value) : "nan";
}

void append_tsv_header(std::string& text, const WriterOptions& options) {
  text += "query\ttarget\tscore\t";
  if (!options.score_only) text += "strand\tquery_begin\tquery_end\ttarget_begin\ttarget_end\tcigar\t";
  if (options.with_significance) text += "bit_score\te_value\t";
  end_row(text);
}

void append_tsv(std::string& text, const Hit& hit, const WriterOptions& options) {
  const Alignment& alignment = hit.alignment;
  append_fields(text, hit.query->name, hit.target->name, alignment.score);
  if (!options.score_only) {
    append_fields(text, alignment.strand, alignment.query_begin, alignment.query_end, alignment.target_begin,
                  alignment.target_end, to_string(alignment.cigar));
  }
  if (options.with_significance) append_fields(text, bit_score_text(hit), e_value_text(hit));
  end_row(text);
}

void append_blast6(std::string& text, const Hit& hit, const WriterOptions& /*options*/) {
  const Alignment& alignment = hit.alignment;
  if (!spans_both(alignment)) return;
  const ColumnCounts counts = count_columns(alignment.cigar);
  const double percent_identical = 100.0 * static_cast<double>(counts.matches) / static_cast<double>(counts.columns());
  std::uint32_t subject_start = alignment.target_begin + 1;
  std::uint32_t subject_end = alignment.target_end;
  if (alignment.strand == Strand::reverse) std::swap(subject_start, subject_end);

  append_fields(text, hit.query->name, hit.target->name, fmt::format("{:.3f}", percent_identical), counts.columns(),
                counts.mismatches, counts.gaps, alignment.query_begin + 1, alignment.query_end, subject_start,
                subject_end, e_value_text(hit), bit_score_text(hit));
  end_row(text);
}

void append_paf(std::string& text, const Hit& hit, const WriterOptions& /*options*/) {
  constexpr int unknown_mapping_quality = 255;
  const Alignment& alignment = hit.alignment;
  if (!spans_both(alignment)) return;
  const ColumnCounts counts = count_columns(alignment.cigar);

  append_fields(text, hit.query->name, hit.query->letters.size(), alignment.query_begin, alignment.query_end,
                alignment.strand, hit.target->name, hit.target->letters.size(), alignment.target_begin,
                alignment.target_end, counts.matches, counts.columns(), unknown_mapping_quality);
  text +=
      fmt::format("AS:i:{}\tNM:i:{}\tcg:Z:{}\n", alignment.score, counts.edit_distance(), to_string(alignment.cigar));
}

}  // namespace yoke::align
