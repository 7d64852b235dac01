// Times the scoring of one tree on the CPU and on a GPU, in both precisions.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "gpu/benchmarks.hpp"
#include "support/timing.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::bench {
namespace {

/// Returns unrelated random sequences, so that every site is a distinct pattern.
phylo::Alignment random_alignment(std::size_t taxa, std::size_t sites, std::string_view letters) {
  std::minstd_rand random;
  phylo::Alignment alignment;
  while (alignment.rows.size() < taxa) {
    alignment.names.push_back(std::to_string(alignment.rows.size()));
    for (char& letter : alignment.rows.emplace_back(sites, ' ')) letter = letters[random() % letters.size()];
  }
  return alignment;
}

/// Returns a balanced subtree in Newick, whose `count` tips are numbered from `first`.
std::string balanced_clade(std::size_t first, std::size_t count) {
  if (count == 1) return std::to_string(first);
  return fmt::format("({}:0.1,{}:0.1)", balanced_clade(first, count / 2),
                     balanced_clade(first + count / 2, count - count / 2));
}

void time_tree_scoring(const phylo::Alignment& alignment, const std::string& model, int rounds) {
  print_heading(
      fmt::format("One tree of {} taxa by {} sites under {}", alignment.rows.size(), alignment.rows[0].size(), model));
  const phylo::Tree tree = phylo::parse_newick(balanced_clade(0, alignment.rows.size()) + ';');
  DeviceOptions options;
  phylo::register_kernels(options.kernels);
  std::optional<double> expected;
  std::vector<BenchCase> cases;
  for (const Device& device : {open("cpu", options), open("cuda:0", options)}) {
    for (const Precision precision : {Precision::full, Precision::single}) {
      const phylo::Scorer scorer(device, alignment, {model, precision});
      expected = expected.value_or(scorer.score(tree).log_likelihood);
      cases.push_back({device.info().name + (precision == Precision::full ? ", double" : ", single"), [&, scorer] {
                         double found = 0;
                         const double seconds = seconds_of([&] { found = scorer.score(tree).log_likelihood; });
                         return RunResult{seconds, {std::abs(found / *expected - 1) < 2e-6 ? 1 : 0}};
                       }});
    }
  }
  for (const Timing& timing : time_cases(cases, {1}, rounds)) {
    const Figure seconds = Figure::of(timing.seconds);
    print_figure(timing.name, {1e3 * seconds.median, seconds.spread}, "ms");
  }
}

}  // namespace

void bench_gpu_likelihoods(bool toy) {
  const std::size_t taxa = toy ? 4 : 100;
  const int rounds = toy ? 1 : 9;
  for (const std::size_t sites : {5000, 50'000, 500'000}) {
    time_tree_scoring(random_alignment(taxa, toy ? 10 : sites, "ACGT"), "HKY{4}+G4{0.5}", rounds);
  }
  time_tree_scoring(random_alignment(taxa, toy ? 10 : 50'000, "ARNDCQEGHILKMFPSTWYV"), "LG+G4{0.5}", rounds);
}

}  // namespace yoke::bench
