#include "align/scoring_flags.hpp"

#include "support/flags.hpp"

namespace yoke::cli {

void ScoringFlags::add_to(CLI::App& command) {
  using align::Alphabet;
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

}  // namespace yoke::cli
