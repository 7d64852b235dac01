#pragma once

#include <string>

#include "yoke/align/writer.hpp"

namespace yoke::align {

// Each function appends whole lines to `text`, or nothing if its format leaves the hit out.

void append_tsv_header(std::string& text, const WriterOptions& options);
void append_tsv(std::string& text, const Hit& hit, const WriterOptions& options);
void append_blast6(std::string& text, const Hit& hit, const WriterOptions& options);
void append_paf(std::string& text, const Hit& hit, const WriterOptions& options);
void append_pretty(std::string& text, const Hit& hit, const WriterOptions& options);

/// These round the statistics as every format shows them. They return "nan" for a hit without a significance.
std::string bit_score_text(const Hit& hit);
std::string e_value_text(const Hit& hit);

}  // namespace yoke::align
