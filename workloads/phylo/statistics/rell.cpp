#include "statistics/rell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace yoke::phylo {
namespace {

constexpr std::size_t panel_patterns = 128;
/// From this many sites on, one binomial number is faster than drawing them one by one.
constexpr std::uint32_t min_frequent_sites = 32;

std::uint64_t scaled_size(std::size_t sites, double scale) { return std::llround(static_cast<double>(sites) * scale); }

}  // namespace

RellBootstrap::RellBootstrap(const PatternCounts& counts, std::span<const std::span<const double>> trees)
    : rows_((trees.size() + product_rows - 1) / product_rows * product_rows), observed_(trees.size()) {
  std::size_t begin = 0;
  for (const std::size_t end : counts.partition_ends) {
    add_partition(counts.sites, begin, end);
    begin = end;
  }
  for (Panel& panel : panels_) {
    panel.values.reserve(rows_ * panel.patterns.size());
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      for (const std::size_t pattern : panel.patterns) {
        panel.values.push_back(trees[tree][pattern] - trees[0][pattern]);
        observed_[tree] += counts.sites[pattern] * panel.values.back();
      }
    }
    panel.values.resize(rows_ * panel.patterns.size());
  }
}

void RellBootstrap::add_partition(std::span<const std::uint32_t> sites, std::size_t begin, std::size_t end) {
  std::vector<std::size_t> patterns;
  std::size_t total = 0;
  for (const bool takes_frequent : {true, false}) {
    for (std::size_t pattern = begin; pattern < end; ++pattern) {
      if ((sites[pattern] >= min_frequent_sites) != takes_frequent) continue;
      patterns.push_back(pattern);
      total += sites[pattern];
    }
  }
  partition_sites_.push_back(total);

  std::size_t remaining = total;
  for (auto next = patterns.begin(); next != patterns.end();) {
    if (panels_.empty() || panels_.back().patterns.size() == panel_patterns) panels_.emplace_back();
    Panel& panel = panels_.back();
    Group group{.partition_sites = remaining == total ? total : 0, .column = panel.patterns.size()};
    const bool is_frequent = sites[*next] >= min_frequent_sites;
    std::size_t own_sites = 0;
    do {
      own_sites += sites[*next];
      if (!is_frequent) group.column_of_site.resize(own_sites, static_cast<std::uint8_t>(panel.patterns.size()));
      panel.patterns.push_back(*next++);
    } while (!is_frequent && next != patterns.end() && panel.patterns.size() < panel_patterns);
    group.share = static_cast<double>(own_sites) / static_cast<double>(remaining);
    remaining -= own_sites;
    panel.groups.push_back(std::move(group));
  }
}

double RellBootstrap::rounded_scale(double scale) const {
  double drawn = 0;
  for (const std::size_t sites : partition_sites_) drawn += static_cast<double>(scaled_size(sites, scale));
  return drawn / static_cast<double>(std::reduce(partition_sites_.begin(), partition_sites_.end()));
}

void RellBootstrap::draw(const Panel& panel, double scale, RandomStream& stream, std::uint64_t& remaining,
                         double* counts) {
  std::array<std::uint64_t, panel_patterns> drawn{};
  for (const Group& group : panel.groups) {
    if (group.partition_sites > 0) remaining = scaled_size(group.partition_sites, scale);
    const std::uint64_t draws = stream.binomial(remaining, group.share);
    remaining -= draws;
    const std::uint64_t sites = group.column_of_site.size();
    if (sites == 0) {
      drawn[group.column] = draws;
      continue;
    }
    // Each random word gives two sites. A local copy of the stream stays in a register.
    RandomStream random = stream;
    const auto count_site = [&](std::uint64_t bits) { ++drawn[group.column_of_site[bits * sites >> 32]]; };
    for (std::uint64_t pair = 0; pair < draws / 2; ++pair) {
      const std::uint64_t bits = random.next();
      count_site(bits >> 32);
      count_site(bits & UINT32_MAX);
    }
    if (draws % 2 == 1) count_site(random.next() >> 32);
    stream = random;
  }
  for (std::size_t column = 0; column < panel.patterns.size(); ++column) {
    counts[column * block_replicates] = static_cast<double>(static_cast<std::int64_t>(drawn[column]));
  }
}

std::vector<double> RellBootstrap::resample(double scale, std::uint64_t seed, std::uint64_t first,
                                            const std::function<void()>& check) const {
  std::vector<RandomStream> streams;
  for (std::size_t replicate = 0; replicate < block_replicates; ++replicate)
    streams.emplace_back(seed, first + replicate);
  std::array<std::uint64_t, block_replicates> remaining{};
  alignas(64) std::array<double, panel_patterns * block_replicates> counts{};
  std::vector<double> sums(rows_ * block_replicates);
  for (const Panel& panel : panels_) {
    check();
    for (std::size_t replicate = 0; replicate < block_replicates; ++replicate) {
      draw(panel, scale, streams[replicate], remaining[replicate], &counts[replicate]);
    }
    add_products(panel.values.data(), counts.data(), rows_, panel.patterns.size(), sums.data());
  }
  return sums;
}

}  // namespace yoke::phylo
