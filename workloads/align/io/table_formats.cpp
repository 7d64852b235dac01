// The output formats with one tab-separated line for each hit: TSV, BLAST's format 6, and PAF.

#include <cmath>
#include <string_view>
#include <utility>

#include "io/aligned_letters.hpp"
#include "io/fields.hpp"
#include "io/text_formats.hpp"
#include "text/tsv.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// Appends the chosen columns, and ends the row.
void append_columns(std::string& text, HitFields& fields, const TextFormat& format) {
  for (const Column* column : format.columns) {
    column->append(text, fields);
    text += '\t';
  }
  text.back() = '\n';
}

/// Appends a range as BLAST does: 1-based and inclusive, and from high to low on the reverse strand.
void append_blast_range(std::string& text, std::uint32_t begin, std::uint32_t end, bool reverse) {
  append_fields(text, reverse ? end : begin + 1, reverse ? begin + 1 : end);
}

}  // namespace

void append_tsv_header(std::string& text, const TextFormat& format) {
  for (const Column* column : format.columns) append_fields(text, column->name);
  text.back() = '\n';
}

void append_tsv(std::string& text, const Hit& hit, const TextFormat& format) {
  HitFields fields(hit, format.options.scoring);
  append_columns(text, fields, format);
}

void append_blast6(std::string& text, const Hit& hit, const TextFormat& format) {
  const Alignment& alignment = hit.alignment;
  if (!spans_both(alignment)) return;
  HitFields fields(hit, format.options.scoring);
  const HitSummary& summary = fields.summary();
  for (const Sequence* record : {hit.query.get(), hit.target.get()}) {
    append_tsv_text(text, record->name);
    text += '\t';
  }
  append_fields(text, Rounded::to_decimals(summary.identity, 3), summary.columns, summary.mismatches,
                summary.gap_opens);
  // blastn shows the reverse strand on the target. The translated searches show it on the translated sequence.
  const bool translated = alignment.query_frame != 0 || alignment.target_frame != 0;
  append_blast_range(text, alignment.query_begin, alignment.query_end, alignment.query_frame < 0);
  append_blast_range(text, alignment.target_begin, alignment.target_end,
                     translated ? alignment.target_frame < 0 : alignment.strand == Strand::reverse);
  append_fields(text, e_value_text(hit), bit_score_text(hit));
  append_columns(text, fields, format);
}

bool is_mapped(const Hit& hit, const WriterOptions& options) {
  if (hit.alignment.query_frame != 0 || hit.alignment.target_frame != 0) {
    throw InvalidArgument("SAM, BAM and PAF cannot hold a translated alignment; choose tsv, blast6 or pretty");
  }
  return spans_both(hit.alignment) && !(hit.significance && hit.significance->e_value > options.max_mapped_e_value);
}

void append_paf(std::string& text, const Hit& hit, const TextFormat& format) {
  if (!is_mapped(hit, format.options)) return;
  const Alignment& alignment = hit.alignment;
  const HitSummary summary = summarize(hit, format.options.scoring);
  append_fields(text, hit.query->name, hit.query->letters.size(), alignment.query_begin, alignment.query_end,
                alignment.strand, hit.target->name, hit.target->letters.size(), alignment.target_begin,
                alignment.target_end, summary.matches, summary.columns, int{mapping_quality_of(hit)});
  append_fields(text += "AS:i:", std::lround(alignment.real_score()));
  append_fields(text += "NM:i:", summary.edit_distance);
  append_fields(text += "cg:Z:", alignment.cigar);
  text.back() = '\n';
}

}  // namespace yoke::align
