#include "scoring/alphabet.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "scoring/letters.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

/// Counts the kinds of letter that tell nucleotides from proteins.
struct LetterCensus {
  explicit LetterCensus(std::span<const Sequence> sample) {
    std::array<std::uint64_t, 256> counts{};
    for (const Sequence& sequence : sample) {
      for (const char letter : sequence.letters) ++counts[static_cast<unsigned char>(letter)];
    }
    for (std::size_t code = 0; code < counts.size(); ++code) {
      const char letter = upper_case(static_cast<char>(code));
      (is_one_of(letter, "ACGTUN")             ? common
       : is_one_of(letter, nucleotide_letters) ? ambiguous
                                               : foreign) += counts[code];
    }
  }

  std::uint64_t total() const { return common + ambiguous + foreign; }
  Alphabet guess() const { return foreign == 0 && common >= ambiguous ? Alphabet::nucleotide : Alphabet::protein; }
  bool has_many_codes() const { return 10 * ambiguous > total(); }
  /// Whether a peptide with these letters would be too unlikely to consider.
  bool is_surely_nucleotides() const {
    return foreign == 0 && ((total() > 20 && !has_many_codes()) || (total() >= 12 && ambiguous == 0));
  }

  std::uint64_t common = 0;     ///< A, C, G, T, U and N.
  std::uint64_t ambiguous = 0;  ///< The other nucleotide codes.
  std::uint64_t foreign = 0;    ///< Letters that only proteins have.
};

/// Returns the advice for inputs whose bases would be read as amino acids, or an empty string if there are none.
std::string untranslated_bases(Translate translate, const SampledSource& queries, const SampledSource& targets) {
  const bool in_queries = !translates_query(translate) && LetterCensus(queries.sample()).is_surely_nucleotides();
  const bool in_targets = !translates_target(translate) && LetterCensus(targets.sample()).is_surely_nucleotides();
  if (!in_queries && !in_targets) return "";
  const bool in_both = (in_queries || translates_query(translate)) && (in_targets || translates_target(translate));
  return fmt::format("{} looks like nucleotides, but would be aligned as proteins; set the option translate to {}",
                     (in_queries ? queries : targets).origin(),
                     in_both      ? "both"
                     : in_queries ? "query"
                                  : "target");
}

Alphabet detect_common_alphabet(const ScoringChoice& choice, const SampledSource& queries,
                                const SampledSource& targets) {
  const LetterCensus of_queries(queries.sample());
  const LetterCensus of_targets(targets.sample());
  if (of_queries.foreign + of_targets.foreign > 0) return Alphabet::protein;

  // All letters are nucleotide codes, but most of those are amino acids too.
  const bool one_is_sure = of_queries.is_surely_nucleotides() || of_targets.is_surely_nucleotides();
  const bool both_look_so = of_queries.guess() == Alphabet::nucleotide && of_targets.guess() == Alphabet::nucleotide;
  if (!one_is_sure && !both_look_so) return Alphabet::protein;
  const bool is_doubtful =
      !both_look_so || (!one_is_sure && (of_queries.has_many_codes() || of_targets.has_many_codes()));
  if (is_doubtful && choice.on_note) {
    choice.on_note(
        "the sequences were taken for nucleotides with IUPAC codes; if some may be peptides, set the option alphabet "
        "or translate");
  }
  return Alphabet::nucleotide;
}

}  // namespace

Alphabet detect_alphabet(std::span<const Sequence> sample) { return LetterCensus(sample).guess(); }

Alphabet choose_alphabet(const ScoringChoice& choice, std::optional<Alphabet> implied, const SampledSource& queries,
                         const SampledSource& targets) {
  const Alphabet alphabet = implied ? *implied : detect_common_alphabet(choice, queries, targets);
  if (alphabet == Alphabet::nucleotide) return alphabet;
  const std::string advice = untranslated_bases(choice.translate, queries, targets);
  if (!advice.empty() && !choice.alphabet) throw BadInput(advice);
  if (!advice.empty() && choice.on_note) choice.on_note(advice);
  return alphabet;
}

}  // namespace yoke::align
