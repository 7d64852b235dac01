// Does the job of `yoke align --pairs --mode global` with WFA2, whose heuristic is turned off.
// Usage: wfa2_align QUERIES TARGETS high|med|low|ultralow MATCH MISMATCH OPEN EXTEND

#include <iostream>
#include <map>
#include <numeric>
#include <vector>
#include <wavefront/wfa.hpp>

#include "align/peer_program.hpp"

namespace {

/// Scores as yoke takes them: a gap of k letters costs open + (k - 1) * extend.
struct Scores {
  /// Scores an alignment from its columns, because WFA2 reports no score in its ultralow mode.
  int of(std::string_view columns) const {
    int score = 0;
    yoke::bench::for_each_run(columns, [&](char operation, int length) {
      if (operation == 'M' || operation == 'X') {
        score += length * (operation == 'M' ? match : mismatch);
      } else {
        score -= open + (length - 1) * extend;
      }
    });
    return score;
  }

  int match;
  int mismatch;
  int open;
  int extend;
};

/// Returns settings with free matches that have the same optimal alignments (Eizenga and Paten 2022). WFA2's time grows
/// with the penalties, so they are divided by their common divisor.
wavefront_aligner_attr_t exact_settings(const Scores& scores, wavefront_memory_t memory_mode) {
  const int mismatch = 2 * (scores.match - scores.mismatch);
  const int open = 2 * (scores.open - scores.extend);
  const int extend = 2 * scores.extend + scores.match;
  const int divisor = std::gcd(mismatch, std::gcd(open, extend));
  wavefront_aligner_attr_t settings = wavefront_aligner_attr_default;
  settings.distance_metric = open == 0 && mismatch == extend ? edit : gap_affine;
  settings.affine_penalties = {0, mismatch / divisor, open / divisor, extend / divisor};
  settings.heuristic.strategy = wf_heuristic_none;
  settings.memory_mode = memory_mode;
  return settings;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace yoke::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](std::size_t index) { return std::stoi(words.at(index)); };
  const std::map<std::string, wavefront_memory_t> memory_modes{{"high", wavefront_memory_high},
                                                               {"med", wavefront_memory_med},
                                                               {"low", wavefront_memory_low},
                                                               {"ultralow", wavefront_memory_ultralow}};
  const Scores scores{number(3), number(4), number(5), number(6)};
  wavefront_aligner_attr_t settings = exact_settings(scores, memory_modes.at(words.at(2)));
  wavefront_aligner_t* aligner = wavefront_aligner_new(&settings);

  // WFA2's insertions consume its second sequence, and yoke's consume the query.
  const auto align = [&](std::string_view query, std::string_view target) {
    if (wavefront_align(aligner, target.data(), static_cast<int>(target.size()), query.data(),
                        static_cast<int>(query.size())) != WF_STATUS_SUCCESSFUL) {
      throw std::runtime_error("WFA2 has failed");
    }
    const cigar_t& cigar = *aligner->cigar;
    const std::string_view columns(cigar.operations + cigar.begin_offset, cigar.operations + cigar.end_offset);
    return PeerAlignment{scores.of(columns), columns};
  };
  print_pairs(MappedFasta(words.at(0)), MappedFasta(words.at(1)), align,
              [](char operation) { return operation == 'M' ? '=' : operation; });
} catch (const std::exception& error) {
  std::cerr << "wfa2_align: " << error.what() << '\n';
  return 1;
}
