#pragma once

// Substitution scores, gap costs, and the statistics of alignment scores.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/align/sequence.hpp"
#include "yoke/align/translation.hpp"
#include "yoke/export.h"

namespace yoke::align {

enum class Alphabet : std::uint8_t { nucleotide, protein };

constexpr std::string_view name_of(Alphabet alphabet) {
  return alphabet == Alphabet::protein ? "protein" : "nucleotide";
}

/// Guesses the alphabet of `sample`. It is nucleotide if every letter is an IUPAC nucleotide code, X or I, and at least
/// half of them are A, C, G, T, U or N. Otherwise it is protein.
YOKE_API Alphabet detect_alphabet(std::span<const Sequence> sample);

/// The largest magnitude of a substitution score or gap cost, in the units of `Substitution::scale`.
inline constexpr int max_scoring_value = 1'000'000;

/// A substitution matrix: the score of aligning one letter with another.
///
/// Letter case never matters, and the nucleotide U is read as T. If the magnitude of a score exceeds
/// `max_scoring_value`, `match_mismatch` throws `InvalidArgument` and `from_file` throws `BadInput`.
class YOKE_API Substitution {
 public:
  /// Scores identical letters with `match`, and all other pairs with `mismatch`, both in units of 1 / `scale`.
  ///
  /// Two nucleotide codes are identical if they allow a common base. The unknown bases N, X and I score 0 against
  /// everything, so a run of them earns nothing. If a match earns nothing either, they score as mismatches.
  static Substitution match_mismatch(int match, int mismatch, Alphabet alphabet, int scale = 1);
  /// Returns the built-in matrix of this name, in any letter case, or nothing if it is not one of `matrix_names()`.
  static std::optional<Substitution> named(std::string_view name);
  static std::vector<std::string> matrix_names();
  /// Reads a matrix in NCBI's format, whose rows are for the query's letters. The letters in the file determine the
  /// alphabet. Throws `BadInput` if the file is malformed.
  static Substitution from_file(const std::string& path);
  /// As `from_file`, for a matrix that is given as text.
  static Substitution from_text(std::string name, std::string_view text);

  /// Returns the number of units in one point of score. It is 1 unless scores have decimals: the Gonnet matrix has a
  /// scale of 10, and `score` returns 24 for its entry 2.4. Gap costs and alignment scores are in the same units.
  int scale() const { return scale_; }
  /// Returns the same matrix in finer units. Throws `InvalidArgument` unless `scale` is a multiple of the present one.
  Substitution at_scale(int scale) const;

  /// Returns a name for messages, such as "BLOSUM62", "+2/-3" or a file's path.
  const std::string& name() const { return name_; }
  Alphabet alphabet() const { return alphabet_; }

  /// Whether `letter` can be scored. A letter that a protein matrix lacks is scored as X, and a nucleotide code that a
  /// nucleotide matrix lacks is scored as N, provided that the matrix has that letter.
  bool accepts(char letter) const;
  /// Returns the score of aligning two letters. `accepts` must be true for both.
  int score(char query, char target) const;
  /// Whether a CIGAR shows the two letters as `=`. They must be the same letter, or nucleotide codes that allow a
  /// common base.
  bool identical(char query, char target) const;

 private:
  static constexpr std::size_t letter_count = 27;  // A to Z, and *

  Substitution() = default;

  std::string name_;
  Alphabet alphabet_ = Alphabet::nucleotide;
  int scale_ = 1;
  bool unknown_bases_match_ = true;
  std::array<bool, letter_count> accepted_{};
  std::array<std::array<int, letter_count>, letter_count> scores_{};
};

/// A substitution matrix with affine gap costs.
///
/// A gap of k residues costs `gap_open + (k - 1) * gap_extend`. BLAST also charges an extension for the first residue,
/// so its costs 11/1 are 12/1 here.
struct Scoring {
  Substitution substitution;
  int gap_open = 0;
  int gap_extend = 0;
  /// Whether identity and the aligned rows include the free end gaps of a semiglobal alignment, as in EMBOSS's needle.
  bool counts_end_gaps = false;
};

/// Combines `substitution` with its usual gap costs. Those are BLAST's, if BLAST supports the matrix or the scores.
YOKE_API Scoring with_default_gaps(Substitution substitution);
/// Returns blastn's +2/-3 for nucleotides and blastp's BLOSUM62 for proteins, each with BLAST's gap costs.
YOKE_API Scoring default_scoring(Alphabet alphabet);

/// The defaults of another program. `edit` makes a global alignment's score the negated edit distance.
enum class Preset : std::uint8_t { blastn, blastp, needle, water, edit };

/// Receives a remark for the user about something that is allowed but probably not meant.
using NoteSink = std::function<void(const std::string& note)>;

/// The parts of a scoring that a user has specified. `choose_scoring` supplies the others.
///
/// Scores and gap costs are in points here, and may have up to three decimals.
struct ScoringChoice {
  std::optional<Alphabet> alphabet;
  std::optional<double> match;
  std::optional<double> mismatch;
  /// The name of a built-in matrix, or the path of a file. It overrides `match` and `mismatch`.
  std::optional<std::string> matrix;
  std::optional<double> gap_open;
  std::optional<double> gap_extend;
  /// A matrix that the caller has already. It applies unless `matrix` is set.
  std::optional<Substitution> substitution;
  /// Supplies the defaults for the other members.
  std::optional<Preset> preset;
  Translate translate = Translate::none;
  NoteSink on_note;
};

/// Completes `choice` with defaults. Unless it gives an alphabet or a matrix, the alphabet is detected from samples.
///
/// Throws `BadInput` if nucleotides would be read as amino acids, or if the matrix does not exist. Throws
/// `InvalidArgument` if the choices are for different alphabets.
YOKE_API Scoring choose_scoring(const ScoringChoice& choice, const SampledSource& queries,
                                const SampledSource& targets);

/// Throws `InvalidArgument` unless `0 <= gap_extend <= gap_open <= max_scoring_value`.
YOKE_API void check_scoring(const Scoring& scoring);

/// The parameters that convert gapped local scores to bit scores and E-values (Karlin and Altschul 1990).
struct YOKE_API KarlinAltschul {
  double lambda = 0;
  double k = 0;
  /// The relative entropy H, in nats for each column. If it is 0, there is no correction for edges.
  double entropy = 0;
  /// The constant term in the expected length of a chance alignment, which Altschul et al. (2001) call beta.
  double length_offset = 0;

  double bit_score(std::int64_t score) const;
  /// Returns the product of the two lengths, after each sequence has lost the length of a chance alignment. An
  /// alignment that starts nearer than that to an end cannot reach a high score.
  double search_space(std::uint64_t query_length, std::uint64_t database_residues,
                      std::uint64_t database_sequences = 1) const;
  /// Returns the expected number of chance alignments that reach `score`, between sequences of the usual composition.
  double e_value(std::int64_t score, std::uint64_t query_length, std::uint64_t database_residues,
                 std::uint64_t database_sequences = 1) const;
};

/// Returns NCBI BLAST's parameters for `scoring`, or nothing if BLAST has none.
///
/// A scoring is recognised by its gap costs and by its scores for the 20 amino acids or for ACGT, not by its name.
YOKE_API std::optional<KarlinAltschul> published_statistics(const Scoring& scoring);

}  // namespace yoke::align
