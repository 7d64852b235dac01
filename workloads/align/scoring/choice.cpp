// Completes a user's choices with the defaults of a preset, or with those for the detected alphabet.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "scoring/alphabet.hpp"
#include "scoring/fractions.hpp"
#include "yoke/align/align.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

bool is_emboss(std::optional<Preset> preset) { return preset == Preset::needle || preset == Preset::water; }

Substitution find_matrix(const std::string& name_or_path) {
  if (std::optional<Substitution> built_in = Substitution::named(name_or_path)) return std::move(*built_in);
  if (access(name_or_path.c_str(), F_OK) == 0) return Substitution::from_file(name_or_path);
  throw BadInput(
      fmt::format("the matrix {} is neither a file nor built in; the built-in ones are BLOSUM30 to BLOSUM90 in "
                  "fives, BLOSUM62, BLOSUM100, BLOSUM80-BLAST, PAM10 to PAM500 in tens, GONNET, and NUC.4.4",
                  name_or_path));
}

/// Returns the alphabet that the user's options imply, if any do.
std::optional<Alphabet> implied_alphabet(const ScoringChoice& choice, const std::optional<Substitution>& matrix) {
  std::optional<Alphabet> implied = choice.alphabet;
  const auto imply = [&](Alphabet alphabet, std::string_view cause) {
    if (implied.value_or(alphabet) != alphabet) {
      throw InvalidArgument(
          fmt::format("{}, but the other options are for {}s; leave one of them out", cause, name_of(*implied)));
    }
    implied = alphabet;
  };
  if (choice.translate != Translate::none) imply(Alphabet::protein, "translated sequences are proteins");
  if (choice.preset == Preset::blastn) imply(Alphabet::nucleotide, "blastn is for nucleotides");
  if (choice.preset == Preset::blastp) imply(Alphabet::protein, "blastp is for proteins");
  if (matrix) imply(matrix->alphabet(), fmt::format("{} is a {} matrix", matrix->name(), name_of(matrix->alphabet())));
  return implied;
}

Substitution choose_substitution(const ScoringChoice& choice, const SampledSource& queries,
                                 const SampledSource& targets) {
  const std::optional<Substitution> matrix = choice.matrix ? find_matrix(*choice.matrix) : choice.substitution;
  const Alphabet alphabet = choose_alphabet(choice, implied_alphabet(choice, matrix), queries, targets);
  if (matrix) return *matrix;

  const bool is_edit = choice.preset == Preset::edit;
  if (!choice.match && !choice.mismatch && !is_edit) {
    const bool is_ednafull = is_emboss(choice.preset) && alphabet == Alphabet::nucleotide;
    return is_ednafull ? Substitution::named("NUC.4.4").value() : default_scoring(alphabet).substitution;
  }
  const Substitution usual = default_scoring(Alphabet::nucleotide).substitution;
  const double match = choice.match.value_or(is_edit ? 0 : usual.score('A', 'A'));
  const double mismatch = choice.mismatch.value_or(is_edit ? -1 : usual.score('A', 'C'));
  if (mismatch > 0 && choice.on_note) {
    choice.on_note(fmt::format("a mismatch score of {0} rewards mismatches; a penalty is written -{0}", mismatch));
  }
  const int scale = std::lcm(checked_scale(match, "the match score"), checked_scale(mismatch, "the mismatch score"));
  return Substitution::match_mismatch(in_units(match, scale), in_units(mismatch, scale), alphabet, scale);
}

Mode mode_of(std::optional<Preset> preset) {
  return preset == Preset::needle ? Mode::semiglobal : preset == Preset::edit ? Mode::global : Mode::local;
}

}  // namespace

Scoring choose_scoring(const ScoringChoice& choice, const SampledSource& queries, const SampledSource& targets) {
  const Scoring usual = with_default_gaps(choose_substitution(choice, queries, targets));
  double open = static_cast<double>(usual.gap_open) / usual.substitution.scale();
  double extend = static_cast<double>(usual.gap_extend) / usual.substitution.scale();
  if (is_emboss(choice.preset)) std::tie(open, extend) = std::pair(10, 0.5);
  if (choice.preset == Preset::edit) open = extend = 1;
  open = choice.gap_open.value_or(open);
  extend = choice.gap_extend.value_or(std::min(extend, std::abs(open)));

  const int scale = std::lcm(
      usual.substitution.scale(),
      std::lcm(checked_scale(open, "the cost of opening a gap"), checked_scale(extend, "the cost of extending a gap")));
  return {usual.substitution.at_scale(scale), in_units(open, scale), in_units(extend, scale)};
}

Options choose_options(const ScoringChoice& choice, std::optional<Mode> mode, const SampledSource& queries,
                       const SampledSource& targets) {
  Options options{.scoring = choose_scoring(choice, queries, targets),
                  .mode = mode.value_or(mode_of(choice.preset)),
                  .translate = choice.translate,
                  .on_note = choice.on_note};
  options.scoring.counts_end_gaps =
      choice.preset == Preset::needle && options.mode == Mode::semiglobal && choice.translate == Translate::none;
  // EMBOSS aligns only the strand that it is given.
  if (is_emboss(choice.preset) && choice.translate == Translate::none) options.both_strands = false;
  return options;
}

}  // namespace yoke::align
