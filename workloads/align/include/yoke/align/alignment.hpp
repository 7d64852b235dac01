#pragma once

// The results of an alignment: scores, coordinates and CIGARs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "yoke/align/sequence.hpp"
#include "yoke/export.h"

namespace yoke::align {

/// Which parts of the two sequences an alignment must cover.
enum class Mode : std::uint8_t {
  local,       ///< Aligns the best pair of substrings (Smith-Waterman).
  global,      ///< Aligns both sequences whole. End gaps cost as much as any gap (Needleman-Wunsch).
  semiglobal,  ///< End gaps are free on both sequences.
  infix,       ///< Aligns the whole query with a substring of the target.
};

enum class Strand : char { forward = '+', reverse = '-' };

/// A CIGAR operation. An insertion consumes a letter of the query, and a deletion a letter of the target.
enum class Edit : char { match = '=', mismatch = 'X', insertion = 'I', deletion = 'D' };

/// One CIGAR operation, repeated `length` times.
struct CigarRun {
  Edit edit = Edit::match;
  std::uint32_t length = 0;

  bool operator==(const CigarRun&) const = default;
};

using Cigar = std::vector<CigarRun>;

/// Returns the CIGAR as text, such as "4=1I2=". An empty alignment gives "*".
YOKE_API std::string to_string(const Cigar& cigar);

/// An optimal alignment of a query with a target.
///
/// Coordinates are 0-based and half-open, and always refer to the sequences as given. They exclude free end gaps. On
/// the reverse strand, the CIGAR aligns the reverse complement of the query's range with the target's range, as in PAF.
/// An empty alignment has no CIGAR runs, and all its coordinates are 0.
///
/// On a circular target, `target_end` exceeds the target's length if the alignment crosses the origin. The range of a
/// translated sequence is in bases, and the CIGAR in amino acids.
struct Alignment {
  /// In units of 1 / `score_scale`, which is 1 unless the scoring has decimals.
  std::int32_t score = 0;
  Strand strand = Strand::forward;
  std::uint32_t query_begin = 0;
  std::uint32_t query_end = 0;
  std::uint32_t target_begin = 0;
  std::uint32_t target_end = 0;
  Cigar cigar;
  std::int16_t score_scale = 1;
  /// The reading frames, from 1 to 3 on the forward strand and from -1 to -3 on the reverse one. A sequence that is not
  /// translated has 0.
  std::int8_t query_frame = 0;
  std::int8_t target_frame = 0;
  std::uint8_t genetic_code = 1;

  double real_score() const { return static_cast<double>(score) / score_scale; }
  /// Whether the query was aligned as its reverse complement, and not the target.
  bool query_is_reversed() const { return target_frame == 0 ? strand == Strand::reverse : query_frame < 0; }

  bool operator==(const Alignment&) const = default;
};

/// The dynamic programming matrix H. Cell (i, j) holds the best score of an alignment that ends after i letters of the
/// query and j letters of the target.
struct ScoreMatrix {
  std::size_t rows = 0;              ///< The query's length plus 1.
  std::size_t columns = 0;           ///< The target's length plus 1.
  std::vector<std::int32_t> scores;  ///< In row-major order.
};

/// The Karlin-Altschul statistics of one local alignment. The E-value is corrected for edges, and among proteins also
/// for the composition of the aligned segments. The bit score follows from the raw score alone.
struct Significance {
  double bit_score = 0;
  double e_value = 0;
};

/// The result of aligning one query with one target.
struct Hit {
  std::shared_ptr<const Sequence> query;
  std::shared_ptr<const Sequence> target;
  /// The positions of the two records in their inputs, counted from 0.
  std::size_t query_index = 0;
  std::size_t target_index = 0;
  /// With `Options::score_only`, only its score, strand and frames are set.
  Alignment alignment;
  /// Present for local alignments under a scoring that has published statistics.
  std::optional<Significance> significance;
  /// SAM's MAPQ, from 0 to 60. It is present only with `Options::mapping`.
  std::optional<std::uint8_t> mapping_quality;
};

/// An alignment with a higher E-value is one that chance explains.
inline constexpr double significant_e_value = 0.001;

/// Receives a job's hits in their final order, on the thread that started the job.
using HitSink = std::function<void(Hit)>;

}  // namespace yoke::align
