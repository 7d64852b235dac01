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
struct Alignment {
  std::int32_t score = 0;
  Strand strand = Strand::forward;
  std::uint32_t query_begin = 0;
  std::uint32_t query_end = 0;
  std::uint32_t target_begin = 0;
  std::uint32_t target_end = 0;
  Cigar cigar;

  bool operator==(const Alignment&) const = default;
};

/// The dynamic programming matrix H. Cell (i, j) holds the best score of an alignment that ends after i letters of the
/// query and j letters of the target.
struct ScoreMatrix {
  std::size_t rows = 0;              ///< The query's length plus 1.
  std::size_t columns = 0;           ///< The target's length plus 1.
  std::vector<std::int32_t> scores;  ///< In row-major order.
};

/// The Karlin-Altschul statistics of one local alignment.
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
  /// With `Options::score_only`, only its `score` and `strand` are set.
  Alignment alignment;
  /// Present for local alignments under a scoring that has published statistics.
  std::optional<Significance> significance;
};

/// Receives a job's hits in their final order, on the thread that started the job.
using HitSink = std::function<void(Hit)>;

}  // namespace yoke::align
