#include "align/scoring_flags.hpp"

#include "support/flags.hpp"

namespace yoke::cli {

void ScoringFlags::add_to(CLI::App& command) {
  using align::Alphabet;
  using align::Preset;
  using align::Translate;
  const auto add_value = [&](const std::string& name, std::optional<double>& value, const std::string& help) {
    return add_parsed(command, name, value, parse_argument<double>, "a number", help)->type_name("X")->group("Scoring");
  };
  add_choice<Preset>(command, "--preset", preset,
                     {{"blastn", Preset::blastn},
                      {"blastp", Preset::blastp},
                      {"needle", Preset::needle},
                      {"water", Preset::water},
                      {"edit", Preset::edit}},
                     "The mode and scores of that program, or edit distance")
      ->group("Scoring");
  CLI::Option* const match_option = add_value("--match", match, "The score of equal letters (nucleotides: 2)");
  CLI::Option* const mismatch_option = add_value("--mismatch", mismatch, "The score of others (nucleotides: -3)");
  command
      .add_option_function<std::string>(
          "--matrix", [this](const std::string& given) { matrix = given; },
          "A BLOSUM or PAM matrix, GONNET, NUC.4.4, or a file (proteins: BLOSUM62)")
      ->type_name("NAME|FILE")
      ->excludes(match_option, mismatch_option)
      ->group("Scoring");
  add_value("--gap-open", gap_open, "The cost of a gap's first letter (nucleotides: 7, BLOSUM62: 12)");
  add_value("--gap-extend", gap_extend, "The cost of each further one (nucleotides: 2, BLOSUM62: 1)");
  add_choice<Alphabet>(command, "--alphabet", alphabet,
                       {{"nucleotide", Alphabet::nucleotide}, {"protein", Alphabet::protein}},
                       "(default: what the first records look like)")
      ->group("Scoring");
  add_choice<Translate>(command, "--translate", translate,
                        {{"query", Translate::query}, {"target", Translate::target}, {"both", Translate::both}},
                        "Align those nucleotides as proteins, in six frames")
      ->group("Scoring");
  command.add_option("--genetic-code", genetic_code, "NCBI's table for --translate (default: 1)")
      ->type_name("N")
      ->transform(whole_number(1, 33))
      ->needs("--translate")
      ->group("Scoring");
}

}  // namespace yoke::cli
