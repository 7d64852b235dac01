// Measures the overhead of the Python binding, by aligning the same batch of pairs from Python and from C++.

#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"
#include "yoke/align/align.hpp"

namespace yoke::bench {
namespace {

constexpr int batch_repeats = 100;

/// The queries or the targets of the batch. They are held in memory for the library, and written to a file for Python.
struct BatchSide {
  explicit BatchSide(const std::string& name) : path(YOKE_SIMULATED_DATA "/" + name + ".txt") {
    const std::vector<align::Sequence> once = load_input(name);
    for (int repeat = 0; repeat < batch_repeats; ++repeat) sequences.insert(sequences.end(), once.begin(), once.end());
    fmt::ostream file = fmt::output_file(path);
    for (const align::Sequence& sequence : once) file.print("{}\n", sequence.letters);
  }

  std::string path;
  std::vector<align::Sequence> sequences;
};

/// Times the batch as from_python.py does: the median of three calls, after one call to warm up.
RunResult batch_in_library(const BatchSide& queries, const BatchSide& targets, bool score_only) {
  DeviceOptions options;
  align::register_kernels(options.kernels);
  const align::Scoring scoring{align::Substitution::match_mismatch(2, -1, align::Alphabet::nucleotide), 1, 1};
  const align::Aligner aligner(open("cpu", options), {.scoring = scoring, .score_only = score_only});
  Answer scores;
  std::vector<double> seconds;
  for (int call = 0; call < 4; ++call) {
    const auto query_source = align::list_sequences(queries.sequences);
    const auto target_source = align::list_sequences(targets.sequences);
    scores.clear();
    const align::HitSink keep_score = [&](const align::Hit& hit) { scores.push_back(hit.alignment.score); };
    seconds.push_back(seconds_of([&] { aligner.align_pairs(*query_source, *target_source, keep_score); }));
  }
  return {Figure::of({seconds.begin() + 1, seconds.end()}).median, scores};
}

RunResult batch_in_python(const BatchSide& queries, const BatchSide& targets, bool score_only) {
  const std::string package = "PYTHONPATH=" YOKE_PROGRAMS "/../python";
  const std::string script = YOKE_SOURCE_DIR "/bench/align/from_python.py";
  std::istringstream printed(
      run_program({"/usr/bin/env", package, YOKE_PYTHON, "-B", script, queries.path, targets.path,
                   std::to_string(batch_repeats), score_only ? "scores" : "cigars"},
                  Cores::all)
          .output);
  RunResult result;
  printed >> result.seconds;
  result.answer.assign(std::istream_iterator<std::int32_t>(printed), {});
  return result;
}

}  // namespace

void bench_python() {
  const BatchSide queries("readpairs_a");
  const BatchSide targets("readpairs_b");
  for (const bool score_only : {false, true}) {
    print_heading(fmt::format("{} pairs of 150 bases from Python, {}", queries.sequences.size(),
                              score_only ? "scores" : "with CIGARs"));
    const std::array cases{BenchCase{"yoke.align", [&] { return batch_in_python(queries, targets, score_only); }},
                           BenchCase{"Aligner", [&] { return batch_in_library(queries, targets, score_only); }}};
    const std::vector<Timing> timings = time_cases(cases, cases[1].run().answer, 7);
    for (const Timing& timing : timings) print_timing(timing, cells_of_pairs(queries.sequences, targets.sequences));
    print_target_check("Python's time over the library's", ratio(timings[0].seconds, timings[1].seconds), "x",
                       Bound::at_most, 1.3);
  }
}

}  // namespace yoke::bench
