#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "yoke/align/sequence.hpp"

namespace yoke::align {

enum class Mode : std::uint8_t {
  local,       ///< The best pair of substrings (Smith-Waterman).
  global,      ///< Both sequences whole; end gaps cost as any gap (Needleman-Wunsch).
  semiglobal,  ///< End gaps are free on both sequences.
  infix,       ///< All of the query; the target's ends are free.
};

enum class Strand : char { forward = '+', reverse = '-' };

/// An insertion consumes the query, a deletion the target.
enum class Edit : char { match = '=', mismatch = 'X', insertion = 'I', deletion = 'D' };

struct CigarRun {
  Edit edit = Edit::match;
  std::uint32_t length = 0;

  bool operator==(const CigarRun&) const = default;
};

using Cigar = std::vector<CigarRun>;

/// Such as "4=1I2="; "*" for an empty alignment.
std::string to_string(const Cigar& cigar);

/// Coordinates are 0-based and half open, and always on the sequences as given. Free ends lie outside them. On the
/// reverse strand the CIGAR aligns the reverse complement of the query's range with the target's range, as in PAF.
/// An empty alignment has no runs, and all its coordinates are 0.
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

/// The best score of every prefix of a query against every prefix of a target, the empty ones included.
struct ScoreMatrix {
  std::size_t rows = 0;  ///< One for each prefix of the query.
  std::size_t columns = 0;
  std::vector<std::int32_t> scores;  ///< By row.
};

struct Significance {
  double bit_score = 0;
  double e_value = 0;
};

/// One query against one target.
struct Hit {
  std::shared_ptr<const Sequence> query;
  std::shared_ptr<const Sequence> target;
  std::size_t query_index = 0;               ///< The record's place in its input, from 0.
  std::size_t target_index = 0;              ///< Likewise.
  Alignment alignment;                       ///< Only `score` and `strand` if scores alone were asked for.
  std::optional<Significance> significance;  ///< For local alignments under a scoring with published statistics.
};

/// Takes hits in their final order, on the thread that started the job.
using HitSink = std::function<void(Hit)>;

}  // namespace yoke::align
