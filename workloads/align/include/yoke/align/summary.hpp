#pragma once

// What follows from a hit's CIGAR and letters: identity, coverage, and the aligned rows.

#include <cstdint>
#include <string>

#include "yoke/align/alignment.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/export.h"

namespace yoke::align {

/// The counts of an alignment's columns, and the percentages that follow from them.
///
/// An IUPAC code is a match with each base that it allows. A column with an unknown base, such as N, is neither a match
/// nor a mismatch, and counts neither for nor against identity.
struct HitSummary {
  std::uint64_t columns = 0;
  std::uint64_t matches = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t gaps = 0;       ///< The number of columns with a gap.
  std::uint64_t gap_opens = 0;  ///< The number of runs of such columns.
  /// SAM's NM: the columns other than pairs of the same letter. Any ambiguous base counts as a difference here.
  std::uint64_t edit_distance = 0;
  double identity = 0;
  double query_coverage = 0;
  double target_coverage = 0;
};

/// `scoring` must be the one that the hit was found with.
YOKE_API HitSummary summarize(const Hit& hit, const Scoring& scoring);

/// The two sequences of an alignment, with one character for each column and `-` for a gap.
struct AlignedRows {
  std::string query;
  std::string target;
};

/// Returns the letters as they were aligned: reverse-complemented or translated where the hit says so. The rows include
/// the unaligned ends only if the scoring `counts_end_gaps`.
YOKE_API AlignedRows aligned_rows(const Hit& hit, const Scoring& scoring);

/// Returns the reading frame of the translated sequence, such as "+1" or "-3". If both are translated, it has the
/// query's and the target's, as in "+1/-3". It is "0" if neither is.
YOKE_API std::string frame_text(const Alignment& alignment);

/// Returns the record's header line, without its `>`.
inline std::string header_of(const Sequence& record) {
  return record.description.empty() ? record.name : record.name + ' ' + record.description;
}

}  // namespace yoke::align
