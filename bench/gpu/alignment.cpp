// Benchmarks alignment on a GPU against the CPU, on simulated sequences.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "gpu/benchmarks.hpp"
#include "support/timing.hpp"
#include "yoke/align/align.hpp"

namespace yoke::bench {
namespace {

using Sequences = std::vector<align::Sequence>;

/// The sizes of the benchmark's inputs, and the number of timed rounds.
struct Sizes {
  std::vector<std::size_t> query_lengths;
  std::size_t proteins;
  std::size_t medium_pair_length;
  std::size_t long_pair_length;
  std::size_t short_pairs;
  int rounds;
};

/// The queries' lengths are those that CUDASW++ is measured with, and the database is as large as Swiss-Prot.
Sizes full_sizes() {
  return {
      {144, 189, 222, 375, 464, 567, 657, 729, 850, 1000, 1500, 2005, 2504, 3005, 3564, 4061, 4548, 4743, 5147, 5478},
      570'000,
      3000,
      200'000,
      500'000,
      5};
}

Sizes toy_sizes() { return {{30, 70}, 30, 40, 600, 30, 1}; }

double residues_in(const Sequences& sequences) {
  std::size_t residues = 0;
  for (const align::Sequence& sequence : sequences) residues += sequence.letters.size();
  return static_cast<double>(residues);
}

/// Generates the input of each case, times it on the GPU, and checks the results against the CPU's.
class GpuBench {
 public:
  explicit GpuBench(Sizes sizes) : sizes_(std::move(sizes)) {
    fmt::print("{} beside {} cores of {}\nEach figure is a median; the spread is half the interquartile range.\n",
               gpu_.info().model, cpu_.info().threads, cpu_.info().model);
  }

  void protein_search() {
    Sequences queries;
    for (const std::size_t length : sizes_.query_lengths) queries.push_back(random_sequence(length, amino_acids));
    const Sequences targets = random_proteins();
    const auto search_on = [&](const Device& device) { return search_case(device, queries, targets); };
    print_heading(fmt::format("{} proteins against a resident {}, BLOSUM62; the best 10 scores of each", queries.size(),
                              targets.size()));
    const double cells = residues_in(queries) * residues_in(targets);
    const Timing on_gpu = compare_against_cpu(search_on(cpu_), {search_on(gpu_)}, cells).front();
    print_target_check("search", cells / 1e12 / Figure::of(on_gpu.seconds).median, " TCUPS", Bound::at_least, 5);
  }

  void pairs_together() {
    const Pairs pairs = related_pairs(100, sizes_.medium_pair_length);
    for (const bool score_only : {true, false}) {
      print_heading(pairs.title(score_only));
      const BenchCase singly{
          "cuda:0, one at a time", [&, aligner = dna_aligner(gpu_, score_only)] {
            return timed([&](const align::HitSink& sink) {
              for (std::size_t i = 0; i < pairs.queries.size(); ++i) {
                sink({.target_index = i,
                      .alignment = aligner.align(pairs.queries[i].letters, pairs.targets[i].letters)});
              }
            });
          }};
      const std::vector<Timing> timings =
          compare_against_cpu(pairs.on(cpu_, score_only), {singly, pairs.on(gpu_, score_only)}, pairs.cells());
      print_target_check("together against one at a time", ratio(timings[0].seconds, timings[1].seconds), "x",
                         Bound::at_least, 10);
    }
  }

  void long_and_short_pairs() {
    for (const Pairs& pairs : {related_pairs(1, sizes_.long_pair_length), related_pairs(sizes_.short_pairs, 150)}) {
      for (const bool score_only : {true, false}) {
        print_heading(pairs.title(score_only));
        compare_against_cpu(pairs.on(cpu_, score_only), {pairs.on(gpu_, score_only)}, pairs.cells());
      }
    }
  }

  void host_limits() {
    const auto rate_of = [](const BenchCase& job, double cells) {
      std::vector<double> rates;
      while (rates.size() < 9) rates.push_back(cells / job.run().seconds);
      return Figure::of(rates).median;
    };
    print_heading("The host's limits, if the kernels take no time");
    const Pairs pairs = related_pairs(sizes_.short_pairs, 150);
    print_target_check(pairs.title(true), rate_of(pairs.on(gpu_, true), pairs.cells()) / 1e9, " GCUPS", Bound::at_least,
                       100);
    const Sequences targets = random_proteins();
    const Sequences query{random_sequence(375, amino_acids)};
    const double rate = rate_of(search_case(gpu_, query, targets), residues_in(query) * residues_in(targets));
    print_target_check(fmt::format("375 residues against {} proteins", targets.size()), rate / 1e12, " TCUPS",
                       Bound::at_least, 5);
  }

 private:
  static constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

  Sequences random_proteins() {
    Sequences proteins(sizes_.proteins);
    std::lognormal_distribution<double> length(5.65, 0.7);  // a mean of 363
    for (align::Sequence& protein : proteins) protein = random_sequence(std::lround(length(random_)), amino_acids);
    return proteins;
  }

  /// Returns the search of a resident database for the best 10 scores of each query.
  static BenchCase search_case(const Device& device, const Sequences& queries, const Sequences& targets) {
    const align::Options options{
        .scoring = {*align::Substitution::named("BLOSUM62"), 12, 1}, .score_only = true, .significance = false};
    const align::Database database(align::Aligner(device, options), *align::list_sequences(targets));
    return {device.info().name, [&queries, database] {
              const auto source = align::list_sequences(queries);
              return timed([&](const align::HitSink& sink) { database.search(*source, 10, sink); });
            }};
  }

  struct Pairs {
    double cells() const { return residues_in(queries) * static_cast<double>(targets[0].letters.size()); }
    std::string title(bool score_only) const {
      return fmt::format("{} x ({} against {} bases), +2/-3 with gaps 5/2; {}", queries.size(),
                         queries[0].letters.size(), targets[0].letters.size(),
                         score_only ? "scores" : "with traceback");
    }
    BenchCase on(const Device& device, bool score_only) const {
      return {device.info().name, [this, aligner = dna_aligner(device, score_only)] {
                const auto first = align::list_sequences(queries);
                const auto second = align::list_sequences(targets);
                return timed([&](const align::HitSink& sink) { aligner.align_pairs(*first, *second, sink); });
              }};
    }

    Sequences queries;
    Sequences targets;
  };

  static Device open_for_alignment(std::string_view spec) {
    DeviceOptions options;
    align::register_kernels(options.kernels);
    return open(spec, options);
  }

  static align::Aligner dna_aligner(const Device& device, bool score_only) {
    return {device,
            {.scoring = {align::Substitution::match_mismatch(2, -3, align::Alphabet::nucleotide), 5, 2},
             .score_only = score_only}};
  }

  /// Times `job(sink)`. The answer to compare lists each hit's target, score and number of CIGAR runs.
  template <class Job>
  static RunResult timed(const Job& job) {
    RunResult outcome;
    outcome.seconds = seconds_of([&] {
      job([&](const align::Hit& hit) {
        outcome.answer.insert(outcome.answer.end(), {static_cast<std::int32_t>(hit.target_index), hit.alignment.score,
                                                     static_cast<std::int32_t>(hit.alignment.cigar.size())});
      });
    });
    return outcome;
  }

  /// Runs the CPU once to get the expected answer. Then times the GPU's variants, and prints all results.
  std::vector<Timing> compare_against_cpu(const BenchCase& cpu, const std::vector<BenchCase>& cases,
                                          double cells) const {
    const RunResult right = cpu.run();
    print_timing({cpu.name + ", one run", {right.seconds}}, cells);
    std::vector<Timing> timings = time_cases(cases, right.answer, sizes_.rounds);
    for (const Timing& timing : timings) print_timing(timing, cells);
    return timings;
  }

  align::Sequence random_sequence(std::size_t length, std::string_view letters) {
    std::string text(length, ' ');
    for (char& letter : text) letter = letters[random_() % letters.size()];
    return {"simulated", std::move(text)};
  }

  /// Returns pairs whose target is a copy of the query, with one base in 20 drawn anew and one in 200 deleted.
  Pairs related_pairs(std::size_t count, std::size_t length) {
    Pairs pairs;
    while (pairs.queries.size() < count) {
      align::Sequence target = random_sequence(length, "ACGT");
      std::size_t position = 0;
      for (const char letter : pairs.queries.emplace_back(random_sequence(length, "ACGT")).letters) {
        const std::size_t event = random_() % 200;
        if (event > 10) target.letters[position] = letter;
        if (event > 0) ++position;
      }
      pairs.targets.push_back(std::move(target));
    }
    return pairs;
  }

  Sizes sizes_;
  Device cpu_ = open_for_alignment("cpu");
  Device gpu_ = open_for_alignment("cuda:0");
  std::mt19937 random_;
};

}  // namespace

void bench_gpu_host_limits() { GpuBench(full_sizes()).host_limits(); }

void bench_gpu_alignment(bool toy) {
  GpuBench bench(toy ? toy_sizes() : full_sizes());
  bench.protein_search();
  bench.pairs_together();
  bench.long_and_short_pairs();
}

}  // namespace yoke::bench
