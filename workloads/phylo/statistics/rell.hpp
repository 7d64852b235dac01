#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "statistics/products.hpp"
#include "statistics/random.hpp"

namespace yoke::phylo {

/// How often each pattern occurs in an alignment. The patterns of all partitions are numbered through.
struct PatternCounts {
  std::vector<std::uint32_t> sites;         ///< For each pattern.
  std::vector<std::size_t> partition_ends;  ///< For each partition, the number after its last pattern.
};

/// Resamples the trees' estimated log-likelihoods (RELL; Kishino, Miyata and Hasegawa 1990). A replicate draws sites
/// with replacement within each partition, and adds up their log-likelihoods on each tree.
///
/// The patterns are taken in panels whose counts fit in the L1 cache. A panel has groups of patterns, among which a
/// partition's draws are divided by binomial numbers. A frequent pattern is a group by itself, so the time does not
/// grow with the number of sites that have it.
class RellBootstrap {
 public:
  /// `trees` has each tree's log-likelihoods of the patterns, which must be finite. It need not outlive this call.
  RellBootstrap(const PatternCounts& counts, std::span<const std::span<const double>> trees);

  /// Returns each tree's log-likelihood on the alignment itself, less that of the first tree.
  const std::vector<double>& observed() const { return observed_; }
  /// Returns the true size of the replicates at `scale`, relative to the alignment. Each partition's is rounded.
  double rounded_scale(double scale) const;

  /// Returns the log-likelihoods, less that of the first tree, in `block_replicates` replicates that are `scale` times
  /// as long as the alignment. They are indexed by [tree][replicate]. Replicate i uses the random stream `first + i`.
  /// `check` is called often, and may throw.
  std::vector<double> resample(double scale, std::uint64_t seed, std::uint64_t first,
                               const std::function<void()>& check) const;

 private:
  struct Group {
    std::size_t partition_sites = 0;  ///< The size of the partition that starts with this group, or else 0.
    double share = 0;                 ///< The group's share of the sites that it and the partition's later groups have.
    std::size_t column = 0;           ///< The column of its first pattern in the panel.
    /// The column of each of its sites. Empty for a frequent pattern.
    std::vector<std::uint8_t> column_of_site;
  };
  struct Panel {
    std::vector<Group> groups;
    std::vector<std::size_t> patterns;  ///< The pattern in each column.
    std::vector<double> values;         ///< Indexed by [tree][column].
  };

  void add_partition(std::span<const std::uint32_t> sites, std::size_t begin, std::size_t end);
  /// Draws one replicate's counts for a panel. `remaining` is the number of draws left in the current partition.
  static void draw(const Panel& panel, double scale, RandomStream& stream, std::uint64_t& remaining, double* counts);

  std::size_t rows_;  ///< The number of trees, rounded up for `add_products`.
  std::vector<Panel> panels_;
  std::vector<std::size_t> partition_sites_;
  std::vector<double> observed_;
};

}  // namespace yoke::phylo
