// Implements `choose_scoring`, which completes a user's scoring options with defaults for the detected alphabet.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// Detects the alphabet of both inputs. A short peptide can look like nucleotides, so proteins in the other input
/// overrule it.
Alphabet detect_common_alphabet(const SampledSource& queries, const SampledSource& targets) {
  const Alphabet of_queries = detect_alphabet(queries.sample());
  if (of_queries == detect_alphabet(targets.sample())) return of_queries;

  const SampledSource& nucleotides = of_queries == Alphabet::nucleotide ? queries : targets;
  const SampledSource& proteins = of_queries == Alphabet::nucleotide ? targets : queries;
  std::size_t letters = 0;
  for (const Sequence& sequence : nucleotides.sample()) letters += sequence.letters.size();
  constexpr std::size_t longest_lookalike_peptide = 20;
  if (letters <= longest_lookalike_peptide) return Alphabet::protein;
  throw BadInput(
      fmt::format("{} looks like nucleotides and {} like proteins; translate the former, or name the alphabet",
                  nucleotides.origin(), proteins.origin()));
}

Substitution find_matrix(const std::string& name_or_path) {
  if (std::optional<Substitution> built_in = Substitution::named(name_or_path)) return std::move(*built_in);
  if (access(name_or_path.c_str(), F_OK) == 0) return Substitution::from_file(name_or_path);
  throw BadInput(
      fmt::format("the matrix {} is neither a file nor built in; the built-in ones are BLOSUM30 to BLOSUM90 in "
                  "fives, BLOSUM62, BLOSUM100, BLOSUM80-BLAST, PAM10 to PAM500 in tens, and NUC.4.4",
                  name_or_path));
}

Substitution choose_substitution(const ScoringChoice& choice, const SampledSource& queries,
                                 const SampledSource& targets) {
  if (choice.matrix) {
    Substitution matrix = find_matrix(*choice.matrix);
    if (choice.alphabet.value_or(matrix.alphabet()) == matrix.alphabet()) return matrix;
    throw InvalidArgument(
        fmt::format("{} is a {} matrix; leave out the alphabet", matrix.name(), name_of(matrix.alphabet())));
  }
  const Alphabet alphabet = choice.alphabet ? *choice.alphabet : detect_common_alphabet(queries, targets);
  if (!choice.match && !choice.mismatch) return default_scoring(alphabet).substitution;
  const Substitution usual = default_scoring(Alphabet::nucleotide).substitution;
  return Substitution::match_mismatch(choice.match.value_or(usual.score('A', 'A')),
                                      choice.mismatch.value_or(usual.score('A', 'C')), alphabet);
}

}  // namespace

Scoring choose_scoring(const ScoringChoice& choice, const SampledSource& queries, const SampledSource& targets) {
  Scoring scoring = with_default_gaps(choose_substitution(choice, queries, targets));
  scoring.gap_open = choice.gap_open.value_or(scoring.gap_open);
  scoring.gap_extend = choice.gap_extend.value_or(std::min(scoring.gap_extend, std::abs(scoring.gap_open)));
  return scoring;
}

}  // namespace yoke::align
