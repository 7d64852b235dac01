#include "io/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/text_input.hpp"
#include "io/fields.hpp"
#include "text/tsv.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

template <std::uint32_t Alignment::*Position>
void append_position(std::string& text, HitFields& fields) {
  append_field(text, fields.hit.alignment.*Position);
}

template <std::uint64_t HitSummary::*Count>
void append_count(std::string& text, HitFields& fields) {
  append_field(text, fields.summary().*Count);
}

template <double HitSummary::*Percentage>
void append_percentage(std::string& text, HitFields& fields) {
  append_field(text, Rounded::to_decimals(fields.summary().*Percentage, 3));
}

std::string text_of(Rounded number) {
  std::string text;
  append_field(text, number);
  return text;
}

constexpr bool without_traceback = false;

constexpr std::array all_columns{
    Column{"query", [](std::string& text, HitFields& f) { append_tsv_text(text, f.hit.query->name); },
           without_traceback},
    Column{"target", [](std::string& text, HitFields& f) { append_tsv_text(text, f.hit.target->name); },
           without_traceback},
    Column{"score", [](std::string& text, HitFields& f) { text += score_text(f.hit.alignment); }, without_traceback},
    Column{"strand", [](std::string& text, HitFields& f) { text += static_cast<char>(f.hit.alignment.strand); },
           without_traceback},
    Column{"query_begin", append_position<&Alignment::query_begin>},
    Column{"query_end", append_position<&Alignment::query_end>},
    Column{"target_begin", append_position<&Alignment::target_begin>},
    Column{"target_end", append_position<&Alignment::target_end>},
    Column{"cigar", [](std::string& text, HitFields& f) { append_field(text, f.hit.alignment.cigar); }},
    Column{"bit_score", [](std::string& text, HitFields& f) { text += bit_score_text(f.hit); }, without_traceback},
    Column{"e_value", [](std::string& text, HitFields& f) { text += e_value_text(f.hit); }, without_traceback},
    Column{"identity", append_percentage<&HitSummary::identity>},
    Column{"query_coverage", append_percentage<&HitSummary::query_coverage>},
    Column{"target_coverage", append_percentage<&HitSummary::target_coverage>},
    Column{"query_length", [](std::string& text, HitFields& f) { append_field(text, f.hit.query->letters.size()); },
           without_traceback},
    Column{"target_length", [](std::string& text, HitFields& f) { append_field(text, f.hit.target->letters.size()); },
           without_traceback},
    Column{"length", append_count<&HitSummary::columns>},
    Column{"matches", append_count<&HitSummary::matches>},
    Column{"mismatches", append_count<&HitSummary::mismatches>},
    Column{"gaps", append_count<&HitSummary::gaps>},
    Column{"query_row", [](std::string& text, HitFields& f) { text += f.rows().query; }},
    Column{"target_row", [](std::string& text, HitFields& f) { text += f.rows().target; }},
    Column{"query_header", [](std::string& text, HitFields& f) { append_tsv_text(text, header_of(*f.hit.query)); },
           without_traceback},
    Column{"target_header", [](std::string& text, HitFields& f) { append_tsv_text(text, header_of(*f.hit.target)); },
           without_traceback},
    Column{"frame", [](std::string& text, HitFields& f) { text += frame_text(f.hit.alignment); }, without_traceback},
};

std::vector<std::string> default_columns(const WriterOptions& options) {
  if (options.format != Format::tsv) return {};
  std::vector<std::string> names{"query", "target", "score"};
  if (!options.score_only) {
    names.insert(names.end(), {"strand", "query_begin", "query_end", "target_begin", "target_end", "cigar"});
  }
  if (options.with_significance) names.insert(names.end(), {"bit_score", "e_value"});
  if (options.with_frame) names.emplace_back("frame");
  return names;
}

}  // namespace

std::vector<std::string_view> column_names() {
  std::vector<std::string_view> names(all_columns.size());
  std::ranges::transform(all_columns, names.begin(), &Column::name);
  return names;
}

std::vector<const Column*> choose_columns(const WriterOptions& options) {
  if (!options.columns.empty() && options.format != Format::tsv && options.format != Format::blast6) {
    throw InvalidArgument("only the formats tsv and blast6 have columns to choose");
  }
  std::vector<const Column*> columns;
  for (const std::string& name : options.columns.empty() ? default_columns(options) : options.columns) {
    const Column* column = std::ranges::find(all_columns, name, &Column::name);
    if (column == all_columns.end()) {
      throw InvalidArgument(fmt::format("there is no column {}; the columns are {}", files::excerpt(name),
                                        fmt::join(column_names(), ", ")));
    }
    if (column->needs_traceback && options.score_only) {
      throw InvalidArgument(fmt::format("the column {} needs the alignment, and not only its score", name));
    }
    columns.push_back(column);
  }
  return columns;
}

std::string score_text(const Alignment& alignment) {
  if (alignment.score_scale == 1) return fmt::format_int(alignment.score).str();
  const int decimals = 10 % alignment.score_scale == 0 ? 1 : 100 % alignment.score_scale == 0 ? 2 : 3;
  return text_of(Rounded::to_decimals(alignment.real_score(), decimals));
}

std::string bit_score_text(const Hit& hit) {
  return hit.significance ? text_of(Rounded::to_decimals(hit.significance->bit_score, 1)) : "nan";
}

std::string e_value_text(const Hit& hit) {
  return hit.significance ? text_of(Rounded::to_digits(hit.significance->e_value, 3)) : "nan";
}

}  // namespace yoke::align
