// Benchmarks the alignment of sequences that are already in memory: against parasail, and on one thread against two.

#include "align/inputs.hpp"
#include "align/parasail.hpp"
#include "benchmarks.hpp"
#include "jobs/setup.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// A benchmark input in which query i is aligned with target i.
struct Pairs {
  explicit Pairs(const std::string& input) : queries(load_input(input + "_a")), targets(load_input(input + "_b")) {}

  double cells() const { return cells_of_pairs(queries, targets); }

  std::vector<align::Sequence> queries;
  std::vector<align::Sequence> targets;
};

struct DnaScoring {
  align::Options options(bool score_only) const {
    return {
        .scoring = {align::Substitution::match_mismatch(match, mismatch, align::Alphabet::nucleotide), open, extend},
        .score_only = score_only};
  }

  int match;
  int mismatch;
  int open;
  int extend;
};

Device open_for_alignment(unsigned threads) {
  DeviceOptions options{.threads = threads};
  align::register_kernels(options.kernels);
  return open("cpu", options);
}

BenchCase parasail_case(const ParasailMethod& method, const Pairs& pairs, DnaScoring scoring) {
  const std::shared_ptr<parasail_matrix_t> matrix(parasail_matrix_create("ACGT", scoring.match, scoring.mismatch),
                                                  parasail_matrix_free);
  return {method.name(), [=, &pairs] {
            Parasail parasail(method, matrix.get(), scoring.open, scoring.extend);
            Answer scores(pairs.queries.size());
            const double seconds = seconds_of([&] {
              for (std::size_t i = 0; i < scores.size(); ++i) {
                parasail.set_query(pairs.queries[i].letters);
                scores[i] = parasail.score(pairs.targets[i].letters);
              }
            });
            return RunResult{seconds, scores};
          }};
}

/// Times one `score_pairs` task on resident codes, from its submission to its result.
BenchCase kernel_case(const Pairs& pairs, DnaScoring scoring) {
  const auto setup = std::make_shared<align::Setup>(open_for_alignment(1), scoring.options(true));
  std::vector<align::kernels::Code> query_codes;
  std::vector<align::kernels::Code> target_codes;
  std::vector<align::kernels::SequenceRange> queries;
  std::vector<align::kernels::SequenceRange> targets;
  for (std::size_t i = 0; i < pairs.queries.size(); ++i) {
    queries.push_back(setup->encoding.append(pairs.queries[i].letters, align::Side::query, 1, query_codes));
    targets.push_back(setup->encoding.append(pairs.targets[i].letters, align::Side::target, 1, target_codes));
  }
  return {"yoke, kernel", [setup, queries, targets, resident_queries = setup->devices.devices()[0].upload(query_codes),
                           resident_targets = setup->devices.devices()[0].upload(target_codes)] {
            Answer scores;
            const double seconds = seconds_of([&] {
              scores = setup->devices.devices()[0].run(align::kernels::score_pairs(
                  setup->model_for(align::Ambiguity::none), resident_queries, std::vector(queries), resident_targets,
                  std::vector(targets), std::vector<align::kernels::Threshold>()));
            });
            return RunResult{seconds, scores};
          }};
}

/// Times `Aligner::align_pairs`, which includes the encoding and batching on the host.
BenchCase library_case(std::string name, const Pairs& pairs, const align::Options& options, unsigned threads) {
  return {std::move(name), [&pairs, aligner = align::Aligner(open_for_alignment(threads), options)] {
            const auto queries = align::list_sequences(pairs.queries);
            const auto targets = align::list_sequences(pairs.targets);
            Answer scores;
            const double seconds = seconds_of([&] {
              aligner.align_pairs(*queries, *targets,
                                  [&](const align::Hit& hit) { scores.push_back(hit.alignment.score); });
            });
            return RunResult{seconds, scores};
          }};
}

/// Compares two threads with one, with and without traceback. `target` is the speed-up to reach.
void compare_threads(std::string_view title, const Pairs& pairs, double target) {
  constexpr DnaScoring thesis_scoring{2, -1, 1, 1};
  print_heading(title);
  const Answer right = parasail_case(parasail_reference(), pairs, thesis_scoring).run().answer;
  for (const bool score_only : {true, false}) {
    const std::string name = score_only ? "yoke, scores" : "yoke, with traceback";
    const std::array cases{library_case(name + ", one thread", pairs, thesis_scoring.options(score_only), 1),
                           library_case(name + ", two threads", pairs, thesis_scoring.options(score_only), 2)};
    const std::vector<Timing> timings = time_cases(cases, right, 41);
    for (const Timing& timing : timings) print_timing(timing, pairs.cells());
    print_target_check("two against one", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least, target);
  }
}

}  // namespace

void bench_short_pairs() {
  constexpr DnaScoring scoring{1, -4, 7, 1};
  print_heading("1,000 pairs of 150 bases, +1/-4 with gaps 7/1; one thread, in memory");
  const Pairs pairs("readpairs");
  const Answer right = parasail_case(parasail_reference(), pairs, scoring).run().answer;
  std::vector<BenchCase> candidates;
  for (const ParasailMethod& method : parasail_methods({"striped", "scan", "diag"})) {
    candidates.push_back(parasail_case(method, pairs, scoring));
  }
  const std::array cases{fastest_correct(candidates, right, 5), kernel_case(pairs, scoring),
                         library_case("yoke, Aligner, scores", pairs, scoring.options(true), 1),
                         library_case("yoke, Aligner, with traceback", pairs, scoring.options(false), 1)};
  const std::vector<Timing> timings = time_cases(cases, right, 101);
  for (const Timing& timing : timings) print_timing(timing, pairs.cells());
  print_target_check("kernel against parasail", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least,
                     12);
}

void bench_two_threads() {
  Pairs pairs("thesis");
  compare_threads("The 56 thesis pairs, +2/-1 with gaps 1/1; in memory", pairs, 1.85);
  pairs.queries = {pairs.queries.back()};
  pairs.targets = {pairs.targets.back()};
  std::ranges::reverse(pairs.targets[0].letters);
  compare_threads("One unrelated pair, 21,000 x 21,000", pairs, 1.6);
}

}  // namespace yoke::bench
