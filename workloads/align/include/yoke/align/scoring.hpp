#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/align/sequence.hpp"

namespace yoke::align {

enum class Alphabet : std::uint8_t { nucleotide, protein };

constexpr std::string_view name_of(Alphabet alphabet) {
  return alphabet == Alphabet::protein ? "protein" : "nucleotide";
}

/// Nucleotide if every letter is an IUPAC nucleotide code or X, and at least half are A, C, G, T, U or N.
Alphabet detect_alphabet(std::span<const Sequence> sample);

/// The largest magnitude of a substitution score or gap cost.
inline constexpr int max_scoring_value = 1'000'000;

/// What aligning one letter with another scores. Letter case never matters.
///
/// Among nucleotides U is T. Every factory throws `InvalidArgument` or `BadInput` on values past `max_scoring_value`.
class Substitution {
 public:
  /// Equal letters score `match`, all others `mismatch`. The nucleotides N and X are unknown, so they match nothing.
  static Substitution match_mismatch(int match, int mismatch, Alphabet alphabet);
  /// One of `matrix_names()`, in any letter case. Empty for any other name.
  static std::optional<Substitution> named(std::string_view name);
  static std::vector<std::string> matrix_names();
  /// Reads a matrix in NCBI's layout; rows are the query's letters. Its letters decide the alphabet.
  static Substitution from_file(const std::string& path);

  /// Such as "BLOSUM62", "+2/-3" or a file's path.
  const std::string& name() const { return name_; }
  Alphabet alphabet() const { return alphabet_; }

  /// Whether `letter` can be scored. A letter that a protein matrix lacks scores as its X, and a nucleotide code that
  /// a nucleotide matrix lacks as its N, if it has one.
  bool accepts(char letter) const;
  /// Both letters must be accepted.
  int score(char query, char target) const;
  /// Whether a CIGAR calls the two letters `=`: they are the same, and not the nucleotide N or X.
  bool identical(char query, char target) const;

 private:
  static constexpr std::size_t letter_count = 27;  // A to Z, and *

  Substitution() = default;
  static Substitution parse(std::string name, std::string_view text);

  std::string name_;
  Alphabet alphabet_ = Alphabet::nucleotide;
  std::array<bool, letter_count> accepted_{};
  std::array<std::array<int, letter_count>, letter_count> scores_{};
};

/// A gap of k residues costs `gap_open + (k - 1) * gap_extend`; BLAST's 11/1 is 12/1 here.
struct Scoring {
  Substitution substitution;
  int gap_open = 0;
  int gap_extend = 0;
};

/// `substitution` with the gap costs usual for it: BLAST's, where BLAST has the matrix or the scores.
Scoring with_default_gaps(Substitution substitution);
/// blastn's +2/-3 for nucleotides, blastp's BLOSUM62 for proteins, with their gap costs.
Scoring default_scoring(Alphabet alphabet);

/// As much of a scoring as a user has named.
struct ScoringChoice {
  std::optional<Alphabet> alphabet;
  std::optional<int> match;
  std::optional<int> mismatch;
  /// A built-in one's name, or a file. It takes the place of `match` and `mismatch`.
  std::optional<std::string> matrix;
  std::optional<int> gap_open;
  std::optional<int> gap_extend;
};

/// Fills in the rest with the defaults for what the sequences look like.
///
/// Throws `BadInput` if they look unlike or there is no such matrix, and `InvalidArgument` if it has another alphabet.
Scoring choose_scoring(const ScoringChoice& choice, const SampledSource& queries, const SampledSource& targets);

/// Throws `InvalidArgument` unless `0 <= gap_extend <= gap_open <= max_scoring_value`.
void check_scoring(const Scoring& scoring);

/// The statistics of gapped local scores (Karlin and Altschul 1990).
struct KarlinAltschul {
  double lambda = 0;
  double k = 0;

  double bit_score(std::int64_t score) const;
  /// The number of chance alignments expected to reach `score`, without a correction for edges.
  double e_value(std::int64_t score, std::uint64_t query_length, std::uint64_t database_residues) const;
};

/// NCBI BLAST's parameters, if it has them for these gap costs and these scores of the 20 amino acids or of ACGT.
std::optional<KarlinAltschul> published_statistics(const Scoring& scoring);

}  // namespace yoke::align
