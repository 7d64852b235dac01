#pragma once

// The columns that a table of hits can have.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/align/summary.hpp"
#include "yoke/align/writer.hpp"

namespace yoke::align {

/// A hit that is being written. It works out the summary and the rows only if a column asks for them, and only once.
class HitFields {
 public:
  HitFields(const Hit& given, const Scoring& scoring) : hit(given), scoring_(scoring) {}

  const HitSummary& summary() { return summary_ ? *summary_ : summary_.emplace(summarize(hit, scoring_)); }
  const AlignedRows& rows() { return rows_ ? *rows_ : rows_.emplace(aligned_rows(hit, scoring_)); }

  const Hit& hit;

 private:
  const Scoring& scoring_;
  std::optional<HitSummary> summary_;
  std::optional<AlignedRows> rows_;
};

struct Column {
  std::string_view name;
  void (*append)(std::string& text, HitFields& fields);
  bool needs_traceback = true;
};

/// Returns the columns that `options` names, or else the default ones of its format. For blast6 these are the columns
/// after BLAST's twelve. Throws `InvalidArgument` for an unknown name, or a column that `score_only` rules out.
std::vector<const Column*> choose_columns(const WriterOptions& options);

/// Returns the score with as many decimals as its scoring has.
std::string score_text(const Alignment& alignment);
/// These round the statistics as every format shows them. They return "nan" for a hit without a significance.
std::string bit_score_text(const Hit& hit);
std::string e_value_text(const Hit& hit);

}  // namespace yoke::align
