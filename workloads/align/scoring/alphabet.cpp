#include "scoring/alphabet.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "io/letter_loops.hpp"
#include "scoring/letters.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

enum LetterKind : std::uint8_t { common_letter, ambiguous_letter, foreign_letter };

constexpr LetterTable letter_kinds = [] {
  LetterTable kinds{};
  for (std::size_t character = 0; character < kinds.size(); ++character) {
    const char letter = upper_case(static_cast<char>(character));
    kinds[character] = is_one_of(letter, "ACGTUN")             ? common_letter
                       : is_one_of(letter, nucleotide_letters) ? ambiguous_letter
                                                               : foreign_letter;
  }
  return kinds;
}();

/// Counts the kinds of letter that tell nucleotides from proteins.
struct LetterCensus {
  explicit LetterCensus(std::span<const Sequence> sample) {
    for (const Sequence& sequence : sample) add(sequence.letters);
  }

  void add(std::string_view letters) {
    std::array<std::uint8_t, 4096> kinds;
    while (!letters.empty()) {
      const std::string_view piece = letters.substr(0, kinds.size());
      map_letters(letter_kinds, piece, kinds.data());
      std::uint16_t ambiguous_in_piece = 0;
      std::uint16_t foreign_in_piece = 0;
      for (const std::uint8_t kind : std::span(kinds).first(piece.size())) {
        ambiguous_in_piece += kind == ambiguous_letter ? 1 : 0;
        foreign_in_piece += kind == foreign_letter ? 1 : 0;
      }
      common += piece.size() - ambiguous_in_piece - foreign_in_piece;
      ambiguous += ambiguous_in_piece;
      foreign += foreign_in_piece;
      letters.remove_prefix(piece.size());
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
