// Times one traversal on one thread against BEAGLE and libpll, for the numbers of taxa and patterns that Pratas et al.
// (2009) used. yoke is called through the same C interface as BEAGLE.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "benchmarks.hpp"
#include "library.hpp"
#include "phylo/problem.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// Adds a random clade over `count` tips from `first_tip` on, with children before parents, and returns its root.
int add_clade(TreeProblem& problem, std::mt19937& random, int first_tip, int count) {
  if (count == 1) return first_tip;
  const int left = std::uniform_int_distribution(1, count - 1)(random);
  const std::array children{add_clade(problem, random, first_tip, left),
                            add_clade(problem, random, first_tip + left, count - left)};
  problem.children.push_back(children);
  return problem.taxa() + static_cast<int>(problem.children.size()) - 1;
}

TreeProblem simulate_problem(int taxa, int patterns) {
  std::mt19937 random(taxa);
  std::uniform_real_distribution<double> uniform;
  TreeProblem problem{.tips = std::vector(taxa, std::vector<int>(patterns))};
  const int root = add_clade(problem, random, 0, taxa);
  for (int node = 0; node < root; ++node) problem.lengths.push_back(0.01 + 0.1 * uniform(random));
  std::vector<int> states(root + 1);
  for (int pattern = 0; pattern < patterns; ++pattern) {
    const double rate = TreeProblem::rates[random() % 4];
    states[root] = static_cast<int>(random() % 4);
    for (int node = root; node >= taxa; --node) {
      for (const int child : problem.children[node - taxa]) {
        const bool stays = uniform(random) < std::exp(-4 / 3.0 * rate * problem.lengths[child]);
        states[child] = stays ? states[node] : static_cast<int>(random() % 4);
      }
    }
    for (int tip = 0; tip < taxa; ++tip) problem.tips[tip][pattern] = states[tip];
  }
  return problem;
}

/// Prints the figures for one size, and returns yoke's speed-up over BEAGLE's fastest kernel.
double time_traversal(int taxa, int patterns) {
  const TreeProblem problem = simulate_problem(taxa, patterns);
  const Evaluation libpll = with_libpll(problem);
  const auto is_correct = [expected = libpll()](double value) { return std::abs(value / expected - 1) < 2e-6; };
  const int repeats = 5'000'000 / (taxa * patterns) + 1;
  const auto make_case = [&](const char* name, const Evaluation& evaluate) {
    return BenchCase{name, [=] {
                       double value = evaluate();  // warms the cache, as earlier steps of an MCMC chain would
                       const double seconds = seconds_of([&] {
                         for (int i = 0; i < repeats; ++i) value = evaluate();
                       });
                       return RunResult{seconds / repeats, {is_correct(value)}};
                     }};
  };
  const auto scaled_if_needed = [&](const char* name, const beagle::Library& library, long flags) {
    const Evaluation unscaled = with_beagle(library, problem, flags, false);
    return make_case(name, is_correct(unscaled()) ? unscaled : with_beagle(library, problem, flags, true));
  };
  const beagle::Library& original = beagle::Library::original();
  const std::array kernels{
      scaled_if_needed("single", original, BEAGLE_FLAG_PRECISION_SINGLE),
      scaled_if_needed("double", original, BEAGLE_FLAG_PRECISION_DOUBLE | BEAGLE_FLAG_VECTOR_NONE),
      scaled_if_needed("double SSE", original, BEAGLE_FLAG_PRECISION_DOUBLE | BEAGLE_FLAG_VECTOR_SSE)};
  const std::array cases{scaled_if_needed("yoke single", beagle::Library::drop_in(), BEAGLE_FLAG_PRECISION_SINGLE),
                         scaled_if_needed("yoke double", beagle::Library::drop_in(), BEAGLE_FLAG_PRECISION_DOUBLE),
                         make_case("libpll", libpll), fastest_correct(kernels, {1}, 3)};
  const std::vector<Timing> timings = time_cases(cases, {1}, 7);
  const auto label = [&](std::string_view what) {
    return fmt::format("{} taxa, {} patterns: {}", taxa, patterns, what);
  };
  for (const Timing& timing : timings) print_figure(label(timing.name), in_milliseconds(timing), "ms");
  const double speedup = ratio(timings[3].seconds, timings[0].seconds);
  print_figure(label("lead over BEAGLE"), {speedup}, "x");
  print_figure(label("lead over libpll"), {ratio(timings[2].seconds, timings[1].seconds)}, "x");
  return speedup;
}

}  // namespace

void bench_traversals() {
  print_heading(
      "One traversal of simulated DNA on one thread; the lead over BEAGLE is in single, over libpll in double");
  double largest = 0;
  for (const int taxa : {10, 20, 50, 100}) {
    for (const int patterns : {1000, 5000, 20'000, 50'000}) largest = time_traversal(taxa, patterns);
  }
  print_target_check("20 x 8,543 against BEAGLE", time_traversal(20, 8543), "x", Bound::at_least, 4);
  print_target_check("100 x 50,000 against BEAGLE", largest, "x", Bound::at_least, 2);
}

}  // namespace yoke::bench
