// Times a search for each protein's best hits against parasail, ssearch36 and blastp, and the cost of proteins' CIGARs.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "align/commands.hpp"
#include "align/inputs.hpp"
#include "align/parasail.hpp"
#include "align/written_inputs.hpp"
#include "benchmarks.hpp"

namespace yoke::bench {
namespace {

constexpr const char* mmseqs2_proteins = "/usr/share/doc/mmseqs2/example-data/DB.fasta.gz";

/// Reads the score at the end of each row of ssearch36's tables, such as "Q7T3K6 (  79)  133".
Answer read_ssearch_scores(std::istream& report) {
  Answer scores;
  for (std::string line; std::getline(report, line);) {
    const std::size_t bracket = line.rfind(')');
    int score = 0;
    if (bracket != std::string::npos && std::istringstream(line.substr(bracket + 1)) >> score) scores.push_back(score);
  }
  return scores;
}

/// A search for each query's ten best scores, by BLOSUM62 with gaps 12/1, which ssearch36 and blastp call 11/1.
struct TopTenSearch {
  BenchCase yoke() const { return yoke_align_case("yoke", {queries, database, "--top", "10", "--score-only"}); }

  /// parasail prints all scores, and the best are picked after the clock has stopped.
  BenchCase parasail(const ParasailMethod& method) const {
    const auto read_best = [size = database_size](std::istream& rows) {
      Answer scores = read_scores(rows);
      Answer best;
      for (auto first = scores.begin(); scores.end() - first >= size; first += size) {
        std::partial_sort(first, first + 10, first + size, std::greater());
        best.insert(best.end(), first, first + 10);
      }
      return best;
    };
    return program_case(method.name(),
                        {"parasail_align", queries, database, "all", method.family, std::to_string(method.first_bits),
                         "12", "1", "blosum62"},
                        Cores::one, read_best);
  }

  /// The last three options turn off its alignments and statistics, and keep ten hits.
  BenchCase ssearch() const {
    const Arguments scoring{"-s", "BL62", "-f", "-11", "-g", "-1"};
    return program_case("ssearch36",
                        Arguments{find_on_path("ssearch36"), "-q", "-p", "-T", "1"} + scoring +
                            Arguments{"-d", "0", "-z", "-1", "-b", "=10", queries, database},
                        Cores::one, read_ssearch_scores);
  }

  /// Builds blastp's database, which is not timed.
  BenchCase blastp() const {
    run_program({find_on_path("makeblastdb"), "-in", database, "-dbtype", "prot"}, Cores::all);
    BenchCase search =
        program_case("blastp, a heuristic", {find_on_path("blastp"), "-query", queries, "-db", database,
                                             "-max_target_seqs", "10", "-outfmt", "6 qseqid sseqid score"});
    search.is_exact = false;
    return search;
  }

  std::string queries;
  std::string database;
  std::ptrdiff_t database_size = 0;
};

/// Returns the speed-up over blastp.
double compare_top_ten(const std::string& database, std::ptrdiff_t size) {
  print_heading(fmt::format(
      "20 proteins against {}, BLOSUM62 with gaps 12/1, the ten best scores of each; one core, whole process", size));
  const TopTenSearch search{write_plain_copy(input_path("protein_queries"), "protein_queries"),
                            write_plain_copy(database, fmt::format("proteins_{}", size)), size};
  const Timing ssearch = time_cases_for(std::array{search.ssearch()}, 0)[0];
  // Either of parasail's narrow widths may be the faster.
  const std::vector<Timing> timings =
      time_cases_for(std::array{search.yoke(), search.blastp(), search.parasail({"striped_profile", 8}),
                                search.parasail({"striped_profile", 16})},
                     12);
  if (ssearch.answer != timings[0].answer) throw std::runtime_error("yoke and ssearch36 give different scores");
  const Timing& parasail = ratio(timings[2].seconds, timings[3].seconds) < 1 ? timings[2] : timings[3];
  for (const Timing& timing : {timings[0], parasail, ssearch, timings[1]}) print_time_and_memory(timing);
  check_against_parasail(parasail, timings[0], 3, 4);
  return ratio(timings[1].seconds, timings[0].seconds);
}

}  // namespace

void bench_top_ten_search() {
  print_figure("against blastp", {compare_top_ten(input_path("protein_db"), 5'000)}, "x");
  if (std::filesystem::exists(mmseqs2_proteins)) {
    print_target_check("against blastp", compare_top_ten(mmseqs2_proteins, 20'000), "x", Bound::at_least, 1);
  } else {
    fmt::print("\nThe search in 20,000 proteins is left out, because {} is absent.\n", mmseqs2_proteins);
  }
}

void bench_protein_cigars() {
  print_heading("300 proteins, all against all, BLOSUM62 with gaps 12/1; one core, whole process");
  const std::string proteins = write_plain_copy(input_path("protein_db"), "proteins_300", 300);
  const std::vector<Timing> timings =
      time_cases_for(std::array{yoke_align_case("yoke, scores", {proteins, "--score-only"}),
                                yoke_align_case("yoke, CIGARs", {proteins})},
                     4);
  for (const Timing& timing : timings) print_time_and_memory(timing);
  print_target_check("CIGARs' time", ratio(timings[1].seconds, timings[0].seconds), "x", Bound::at_most, 1.5);
}

}  // namespace yoke::bench
