// Times alignment to a whole bacterial genome: of short reads, against minimap2, and of a second genome.

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "align/commands.hpp"
#include "align/written_inputs.hpp"
#include "benchmarks.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::bench {
namespace {

/// Returns where SAM's primary records put the first base of each read, clipped or not. The place is negative on the
/// reverse strand, and 0 for an unmapped read.
Answer read_places(std::istream& sam) {
  constexpr int unmapped = 0x4;
  constexpr int reverse = 0x10;
  constexpr int not_primary = 0x900;
  Answer places;
  for (std::string line; std::getline(sam, line);) {
    std::istringstream fields(line);
    std::string skipped;
    int flags = 0;
    int place = 0;
    int length = 0;
    char operation = 0;
    fields >> skipped >> flags >> skipped >> place >> skipped >> length >> operation;
    if (line.starts_with('@') || (flags & not_primary) != 0) continue;
    if (operation == 'S') place -= length;
    places.push_back((flags & unmapped) != 0 ? 0 : (flags & reverse) != 0 ? -place : place);
  }
  return places;
}

/// Returns whether yoke's one row aligns at least 99% of the query, with a CIGAR that fits the letters and gives the
/// printed score at +2/-3 with gaps 7/2.
bool is_whole_alignment(std::istream& rows, const InputFiles& files) {
  const std::string query = align::read_sequences(files.queries)->next().value().letters;
  const std::string target = align::read_sequences(files.targets)->next().value().letters;
  std::string skipped;
  int printed_score = 0;
  std::size_t query_begin = 0;
  std::size_t column = 0;
  std::getline(rows, skipped) >> skipped >> skipped >> printed_score >> skipped;
  rows >> query_begin >> skipped >> column >> skipped;

  int score = 0;
  std::size_t row = query_begin;
  char operation = 0;
  for (int length = 0; rows >> length >> operation;) {
    if (operation == 'I' || operation == 'D') {
      score -= 7 + 2 * (length - 1);
      (operation == 'I' ? row : column) += length;
    } else {
      for (; length > 0; --length) score += query.at(row++) == target.at(column++) ? 2 : -3;
    }
  }
  return score == printed_score && 100 * (row - query_begin) >= 99 * query.size();
}

}  // namespace

void bench_reads_in_genome() {
  print_heading(fmt::format(
      "20,000 reads of 150 bases with 1% errors in {}, both strands, to SAM; one core, whole process", genome_name()));
  const SimilarPairs reads{20'000, 150, 1};
  const InputFiles files = write_reads(reads);
  BenchCase minimap2 =
      program_case("minimap2 -a -x sr, with its indexing",
                   {find_on_path("minimap2"), "-a", "-x", "sr", "-t", "1", "-v", "1", files.targets, files.queries},
                   Cores::one, read_places);
  minimap2.is_exact = false;
  const std::vector<Timing> timings = time_cases_for(
      std::array{yoke_align_case("yoke", {files.queries, files.targets, "--format", "sam"}, read_places), minimap2}, 8);
  for (const Timing& timing : timings) {
    if (timing.answer.size() != reads.count) throw std::runtime_error(timing.name + " has left out reads");
    print_time_and_memory(timing);
  }
  // About 2% of E. coli lies in repeats, where each program picks its own copy.
  const Answer& places = timings[0].answer;
  const double agreeing =
      std::inner_product(places.begin(), places.end(), timings[1].answer.begin(), 0.0, std::plus(), std::equal_to());
  print_target_check("reads in the same place", 100 * agreeing / static_cast<double>(reads.count), "%", Bound::at_least,
                     97);
  print_target_check("time against minimap2's", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_most, 2);
}

void bench_whole_genomes() {
  print_heading(
      fmt::format("All of {} against a copy 1% apart, with the CIGAR; one core, whole process", genome_name()));
  const InputFiles files = write_pairs({1, genome_length, 1});
  // The exact peers take minutes here, so this checks that the alignment is valid, and not that it is the best.
  const auto check = [&](std::istream& rows) { return Answer{is_whole_alignment(rows, files) ? 1 : 0}; };
  const std::array cases{yoke_align_case("default options", {files.queries, files.targets}, check),
                         yoke_align_case("global", {files.queries, files.targets, "--mode", "global"}, check)};
  for (const Timing& timing : time_cases(cases, {1}, 1)) {
    print_target_check(timing.name + ", time", timing.seconds[0], " s", Bound::at_most, 30);
    print_target_check(timing.name + ", memory", timing.peak_megabytes, " MB", Bound::at_most, 1'000);
  }
}

}  // namespace yoke::bench
