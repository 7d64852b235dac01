#include "align/scoring_flags.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "support/flags.hpp"

namespace yoke::cli {
namespace {

using align::Alphabet;
using align::Substitution;

Alphabet detect_common_alphabet(const SampledSource& queries, const SampledSource& targets) {
  const Alphabet of_queries = align::detect_alphabet(queries.sample());
  if (of_queries == align::detect_alphabet(targets.sample())) return of_queries;

  const SampledSource& nucleotides = of_queries == Alphabet::nucleotide ? queries : targets;
  const SampledSource& proteins = of_queries == Alphabet::nucleotide ? targets : queries;
  std::size_t letters = 0;
  for (const align::Sequence& sequence : nucleotides.sample()) letters += sequence.letters.size();
  constexpr std::size_t longest_lookalike_peptide = 20;
  if (letters <= longest_lookalike_peptide) return Alphabet::protein;
  throw BadInput(
      fmt::format("{} looks like nucleotides and {} like proteins; translate the former, or settle it with --alphabet",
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

Substitution choose_substitution(const ScoringFlags& flags, const SampledSource& queries,
                                 const SampledSource& targets) {
  if (flags.matrix) {
    Substitution matrix = find_matrix(*flags.matrix);
    if (flags.alphabet.value_or(matrix.alphabet()) == matrix.alphabet()) return matrix;
    throw UsageError(fmt::format("{} is a {} matrix; leave out --alphabet", matrix.name(), name_of(matrix.alphabet())));
  }
  const Alphabet alphabet = flags.alphabet ? *flags.alphabet : detect_common_alphabet(queries, targets);
  if (!flags.match && !flags.mismatch) return align::default_scoring(alphabet).substitution;
  const Substitution usual = align::default_scoring(Alphabet::nucleotide).substitution;
  return Substitution::match_mismatch(flags.match.value_or(usual.score('A', 'A')),
                                      flags.mismatch.value_or(usual.score('A', 'C')), alphabet);
}

}  // namespace

void ScoringFlags::add_to(CLI::App& command) {
  const auto add_value = [&](const std::string& name, std::optional<int>& value, const std::string& help) {
    return command
        .add_option_function<int>(
            name, [&value](int given) { value = given; }, help)
        ->type_name("N")
        ->transform(whole_number(-align::max_scoring_value, align::max_scoring_value))
        ->group("Scoring");
  };
  CLI::Option* const match_option = add_value("--match", match, "The score of equal letters (nucleotides: 2)");
  CLI::Option* const mismatch_option = add_value("--mismatch", mismatch, "The score of others (nucleotides: -3)");
  command
      .add_option_function<std::string>(
          "--matrix", [this](const std::string& given) { matrix = given; },
          "A BLOSUM or PAM matrix, NUC.4.4, or a file (proteins: BLOSUM62)")
      ->type_name("NAME|FILE")
      ->excludes(match_option, mismatch_option)
      ->group("Scoring");
  add_value("--gap-open", gap_open, "The cost of a gap's first letter (nucleotides: 7, BLOSUM62: 12)");
  add_value("--gap-extend", gap_extend, "The cost of each further one (nucleotides: 2, BLOSUM62: 1)");
  add_choice<Alphabet>(command, "--alphabet", alphabet,
                       {{"nucleotide", Alphabet::nucleotide}, {"protein", Alphabet::protein}},
                       "(default: what the first records look like)")
      ->group("Scoring");
}

align::Scoring ScoringFlags::resolve(const SampledSource& queries, const SampledSource& targets) const {
  align::Scoring scoring = align::with_default_gaps(choose_substitution(*this, queries, targets));
  scoring.gap_open = gap_open.value_or(scoring.gap_open);
  scoring.gap_extend = gap_extend.value_or(std::min(scoring.gap_extend, std::abs(scoring.gap_open)));
  return scoring;
}

std::string_view name_of(Alphabet alphabet) { return alphabet == Alphabet::protein ? "protein" : "nucleotide"; }

}  // namespace yoke::cli
