#include <fmt/format.h>

#include <random>

#include "check/checks.hpp"
#include "yoke/align/align.hpp"

namespace yoke::cli {
namespace {

constexpr std::string_view bases = "ACGT";
constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

/// Simulated sequences of one alphabet.
class SequenceSimulator {
 public:
  explicit SequenceSimulator(std::string_view letters) : letters_(letters) {}

  align::Sequence unrelated(std::size_t length) {
    std::string text(length, ' ');
    for (char& letter : text) letter = next_letter();
    return {"simulated", std::move(text)};
  }
  /// Returns a copy in which about one letter in ten is changed, and one in fifty is inserted or deleted.
  align::Sequence relative_of(const align::Sequence& ancestor) {
    std::string text;
    for (const char letter : ancestor.letters) {
      const std::size_t event = below(100);
      if (event == 0) text += next_letter();
      if (event != 1) text += event < 12 ? next_letter() : letter;
    }
    return {"simulated", std::move(text)};
  }
  std::size_t below(std::size_t end) { return random_() % end; }

 private:
  char next_letter() { return letters_[below(letters_.size())]; }

  std::string_view letters_;
  std::minstd_rand random_;
};

/// Returns a sink that appends each hit's target, score, start and CIGAR.
align::HitSink appending_to(CheckAnswer& answer) {
  return [&answer](const align::Hit& hit) {
    const align::Alignment& found = hit.alignment;
    answer.insert(answer.end(), {static_cast<double>(hit.target_index), found.real_score(), 1.0 * found.query_begin,
                                 1.0 * found.target_begin});
    for (const align::CigarRun& run : found.cigar) answer.push_back(256.0 * run.length + static_cast<double>(run.edit));
  };
}

align::Options dna_options(align::Mode mode, bool score_only) {
  align::Options options{.scoring = {align::Substitution::match_mismatch(2, -3, align::Alphabet::nucleotide), 5, 2}};
  options.mode = mode;
  options.score_only = score_only;
  return options;
}

CheckJob search_job(int size) {
  SequenceSimulator simulator(amino_acids);
  std::vector<align::Sequence> queries;
  for (const std::size_t length : {40, 130, 250, 600})
    queries.push_back(simulator.unrelated(size == 0 ? length / 2 : length));
  std::vector<align::Sequence> targets;
  for (std::size_t index = 0; index < std::size_t{20} << (4 * size); ++index) {
    targets.push_back(index < 8 ? simulator.relative_of(queries[index % 4])
                                : simulator.unrelated(10 + simulator.below(size == 0 ? 60 : 600)));
  }
  return {fmt::format("4 x {} proteins", targets.size()), [queries, targets](const Pool& devices) {
            const align::Aligner aligner(devices, {.scoring = {*align::Substitution::named("BLOSUM62"), 12, 1}});
            CheckAnswer answer;
            align::Database(aligner, *align::list_sequences(targets))
                .search(*align::list_sequences(queries), 3, appending_to(answer));
            return answer;
          }};
}

CheckJob pairs_job(std::size_t count, std::size_t length, const align::Options& options) {
  SequenceSimulator simulator(bases);
  std::vector<align::Sequence> queries;
  std::vector<align::Sequence> targets;
  while (queries.size() < count)
    targets.push_back(simulator.relative_of(queries.emplace_back(simulator.unrelated(length))));
  return {fmt::format("{} of {} bases", count, length), [queries, targets, options](const Pool& devices) {
            CheckAnswer answer;
            align::Aligner(devices, options)
                .align_pairs(*align::list_sequences(queries), *align::list_sequences(targets), appending_to(answer));
            return answer;
          }};
}

/// A copy that lacks three bases has 97 matches of 2, and a gap that costs 5 + 2 + 2.
CheckJob known_pair_job() {
  const std::string query = SequenceSimulator(bases).unrelated(100).letters;
  return {"1 of 100 bases",
          [query](const Pool& devices) {
            const align::Aligner aligner(devices, dna_options(align::Mode::global, true));
            return CheckAnswer{aligner.align(query, query.substr(0, 50) + query.substr(53)).real_score()};
          },
          CheckAnswer{185}};
}

}  // namespace

std::vector<Check> alignment_checks() {
  return {{"align, search", 4, 16, search_job},
          {"align, short pairs", 5, 16,
           [](int size) {
             return size == 0 ? known_pair_job()
                              : pairs_job(std::size_t{4} << (4 * size), 150, dna_options(align::Mode::global, true));
           }},
          {"align, long pairs", 4, 16, [](int size) {
             return pairs_job(2, std::size_t{400} << (2 * size), dna_options(align::Mode::local, false));
           }}};
}

}  // namespace yoke::cli
