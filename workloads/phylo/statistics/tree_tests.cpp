// Compares trees by their log-likelihoods in bootstrap replicates. All tallies are whole numbers, and each replicate
// has its own random stream, so the result does not depend on how the replicates are divided among threads.

#include "statistics/tree_tests.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "statistics/multiscale.hpp"
#include "yoke/closure.hpp"
#include "yoke/pipeline.hpp"

namespace yoke::phylo {
namespace {

/// The sizes of the AU test's replicates, relative to the alignment. The other tests use the first alone.
constexpr std::array bootstrap_scales{1.0, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.2, 1.3, 1.4};
constexpr std::size_t gap_steps = 16;
/// As in IQ-TREE, all trees within this many log units of a replicate's best share it in the bootstrap proportion.
constexpr double bootstrap_tie = 0.5;
/// What one replicate adds to the `wins` of all trees together.
constexpr std::uint64_t whole_win = std::uint64_t{1} << 32;

/// One tree's counts in the replicates of one scale.
struct Tally {
  void operator+=(const Tally& other) {
    wins += other.wins;
    kh += other.kh;
    sh += other.sh;
    for (std::size_t step = 0; step < gap_steps; ++step) gaps[step] += other.gaps[step];
  }

  std::uint64_t wins = 0;
  // The replicates in which each test's statistic is at least the observed one.
  std::uint32_t kh = 0;
  std::uint32_t sh = 0;
  /// A histogram of the gap between the tree and the best other tree. Bin 0 has the replicates in which its sign is not
  /// the observed one. Bin i has the others in which it is less than i / `gap_steps` of the observed gap.
  std::array<std::uint32_t, gap_steps> gaps{};
};

/// Tallies one replicate. `sums` has the trees' log-likelihoods in it, divided by its scale. The trees are in the order
/// of `observed`, the best first.
void tally_gaps(std::span<const double> sums, std::span<const double> observed, std::span<Tally> tallies) {
  double best = -HUGE_VAL;
  double second = -HUGE_VAL;
  for (const double sum : sums) {
    second = std::max(second, std::min(best, sum));
    best = std::max(best, sum);
  }
  for (std::size_t tree = 0; tree < sums.size(); ++tree) {
    const double gap = (sums[tree] == best ? second : best) - sums[tree];
    const double observed_gap = tree == 0 ? std::min(observed[1], -1e-100) : std::max(-observed[tree], 1e-100);
    const double bin = std::max(gap / observed_gap * gap_steps + 1, 0.0);
    if (bin < gap_steps) ++tallies[tree].gaps[static_cast<std::size_t>(bin)];
  }
}

/// Likewise for the tests that need only replicates of the alignment's own size. The KH and SH tests centre each tree's
/// log-likelihood on its expectation, which is the observed one.
void tally_tests(std::span<const double> sums, std::span<const double> observed, std::span<Tally> tallies) {
  const auto centred = [&](std::size_t tree) { return sums[tree] - observed[tree]; };
  const double tied = *std::ranges::max_element(sums) - bootstrap_tie;
  const std::uint64_t share = whole_win / std::ranges::count_if(sums, [&](double sum) { return sum >= tied; });
  double best_centred = -HUGE_VAL;
  for (std::size_t tree = 0; tree < sums.size(); ++tree) best_centred = std::max(best_centred, centred(tree));
  for (std::size_t tree = 0; tree < sums.size(); ++tree) {
    const std::size_t rival = tree == 0 ? 1 : 0;
    if (sums[tree] >= tied) tallies[tree].wins += share;
    if (centred(rival) - centred(tree) >= observed[rival] - observed[tree]) ++tallies[tree].kh;
    if (best_centred - centred(tree) >= -observed[tree]) ++tallies[tree].sh;
  }
}

std::vector<Tally> tally_replicates(const RellBootstrap& bootstrap, std::size_t scale, IndexRange replicates,
                                    std::uint64_t seed, const Team& team) {
  const std::vector<double>& observed = bootstrap.observed();
  const double size = bootstrap.rounded_scale(bootstrap_scales[scale]);
  std::vector<Tally> tallies(observed.size());
  std::vector<double> sums(observed.size());
  for (std::size_t first = replicates.begin; first < replicates.end; first += block_replicates) {
    const std::vector<double> block = bootstrap.resample(
        bootstrap_scales[scale], seed, (std::uint64_t{scale} << 32) + first, [&] { team.throw_if_cancelled(); });
    for (std::size_t replicate = 0; replicate < std::min(block_replicates, replicates.end - first); ++replicate) {
      for (std::size_t tree = 0; tree < sums.size(); ++tree)
        sums[tree] = block[tree * block_replicates + replicate] / size;
      tally_gaps(sums, observed, tallies);
      if (scale == 0) tally_tests(sums, observed, tallies);
    }
  }
  return tallies;
}

/// Returns the tallies of all replicates, indexed by [scale][tree].
std::vector<std::vector<Tally>> tally_all(const Device& cpu, const std::shared_ptr<const RellBootstrap>& bootstrap,
                                          const Options& options) {
  constexpr std::size_t task_replicates = 4 * block_replicates;
  std::vector totals(bootstrap_scales.size(), std::vector<Tally>(bootstrap->observed().size()));
  Pipeline pipeline({.order = PipelineOptions::Order::completion,
                     .max_entries = std::size_t{4} * cpu.info().threads,
                     .control = {options.stop}});
  for (std::size_t scale = 0; scale < bootstrap_scales.size(); ++scale) {
    for (std::size_t first = 0; first < options.replicates; first += task_replicates) {
      const IndexRange own{first, std::min(first + task_replicates, options.replicates)};
      const auto task = [bootstrap, scale, own, seed = options.seed](Team& team) {
        return tally_replicates(*bootstrap, scale, own, seed, team);
      };
      pipeline.add(cpu.submit(closure(task)), [&total = totals[scale]](const std::vector<Tally>& tallies) {
        for (std::size_t tree = 0; tree < tallies.size(); ++tree) total[tree] += tallies[tree];
      });
    }
  }
  pipeline.drain();
  return totals;
}

/// Tests two or more trees, which are in order of decreasing likelihood. It leaves out `delta_lnl`.
std::vector<TreeTest> test_distinct_trees(const Device& cpu, const PatternCounts& counts,
                                          std::span<const std::span<const double>> trees, const Options& options) {
  const auto bootstrap = std::make_shared<const RellBootstrap>(counts, trees);
  const std::vector<std::vector<Tally>> tallies = tally_all(cpu, bootstrap, options);
  const auto replicates = static_cast<double>(options.replicates);
  std::vector<double> scales;
  for (const double scale : bootstrap_scales) scales.push_back(bootstrap->rounded_scale(scale));
  std::vector<TreeTest> tests;
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    std::vector cumulative(gap_steps, std::vector<double>(scales.size()));
    for (std::size_t scale = 0; scale < scales.size(); ++scale) {
      double count = 0;
      for (std::size_t step = 0; step < gap_steps; ++step)
        cumulative[step][scale] = count += tallies[scale][tree].gaps[step];
    }
    // For the best tree, the replicates that were counted are those in which it loses.
    const double p_value = unbiased_p_value(scales, cumulative, replicates);
    const Tally& tally = tallies[0][tree];
    tests.push_back({.bp_rell = static_cast<double>(tally.wins) / whole_win / replicates,
                     .p_kh = tally.kh / replicates,
                     .p_sh = tally.sh / replicates,
                     .p_au = tree == 0 ? 1 - p_value : p_value});
  }
  return tests;
}

/// Trees count as one if their log-likelihoods differ by less than the first of these, and the standard deviation of
/// that difference is below the second. Two fits of one topology do, and a test between them would test the fits'
/// errors.
constexpr double max_equal_difference = 0.01;
constexpr double max_equal_deviation = 0.15;

bool have_equal_sites(const Score& first, const Score& second, const PatternCounts& counts) {
  double variance = 0;
  for (std::size_t pattern = 0; pattern < counts.sites.size(); ++pattern) {
    const double difference = first.pattern_log_likelihoods[pattern] - second.pattern_log_likelihoods[pattern];
    variance += counts.sites[pattern] * difference * difference;
    if (variance > max_equal_deviation * max_equal_deviation) return false;
  }
  return true;
}

/// Returns the indices of the trees with a finite score, in groups that count as one tree. The best comes first.
std::vector<std::vector<std::size_t>> group_equal_trees(std::span<const Score> scores, const PatternCounts& counts) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t tree = 0; tree < scores.size(); ++tree) {
    if (std::isfinite(scores[tree].log_likelihood)) order.emplace_back(-scores[tree].log_likelihood, tree);
  }
  std::ranges::sort(order);
  std::vector<std::vector<std::size_t>> groups;
  std::size_t first_near = 0;
  for (const auto& [cost, tree] : order) {
    while (first_near < groups.size() && scores[groups[first_near][0]].log_likelihood + cost > max_equal_difference)
      ++first_near;
    std::size_t group = first_near;
    while (group < groups.size() && !have_equal_sites(scores[groups[group][0]], scores[tree], counts)) ++group;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(tree);
  }
  return groups;
}

}  // namespace

std::vector<TreeTest> test_trees(const Device& cpu, const PatternCounts& counts, std::span<const Score> scores,
                                 const Options& options) {
  const std::vector<std::vector<std::size_t>> groups = group_equal_trees(scores, counts);
  std::vector<std::span<const double>> distinct;
  for (const std::vector<std::size_t>& group : groups) distinct.emplace_back(scores[group[0]].pattern_log_likelihoods);
  const std::vector<TreeTest> of_groups =
      groups.size() > 1 ? test_distinct_trees(cpu, counts, distinct, options) : std::vector{TreeTest{0, 1, 1, 1, 1}};
  std::vector<TreeTest> tests(scores.size(), {.delta_lnl = HUGE_VAL});
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::size_t tree : groups[group]) {
      tests[tree] = of_groups[group];
      tests[tree].delta_lnl = scores[groups[0][0]].log_likelihood - scores[tree].log_likelihood;
      tests[tree].bp_rell /= static_cast<double>(groups[group].size());
    }
  }
  return tests;
}

}  // namespace yoke::phylo
