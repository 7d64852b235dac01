#pragma once

#include <string>
#include <vector>

#include "io/columns.hpp"
#include "yoke/align/writer.hpp"

namespace yoke::align {

/// The settings of a text format.
struct TextFormat {
  WriterOptions options;
  std::vector<const Column*> columns;
};

// Each function appends whole lines to `text`, or nothing if its format leaves the hit out.

void append_tsv_header(std::string& text, const TextFormat& format);
void append_tsv(std::string& text, const Hit& hit, const TextFormat& format);
void append_blast6(std::string& text, const Hit& hit, const TextFormat& format);
void append_paf(std::string& text, const Hit& hit, const TextFormat& format);
void append_pretty(std::string& text, const Hit& hit, const TextFormat& format);

/// Whether SAM, BAM and PAF show the hit as a place of its query. Throws `InvalidArgument` for a translated hit, which
/// those formats cannot hold.
bool is_mapped(const Hit& hit, const WriterOptions& options);
/// Returns MAPQ, for which 255 means unknown.
inline std::uint8_t mapping_quality_of(const Hit& hit) { return hit.mapping_quality.value_or(255); }

}  // namespace yoke::align
