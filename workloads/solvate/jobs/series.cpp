#include "jobs/series.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::solvate {
namespace {

/// With fewer, the error is itself too uncertain; with more, blocks are shorter and less independent.
constexpr std::size_t wanted_blocks = 16;

std::vector<Moments> parts_of(std::span<const Series* const> chains, std::size_t parts_each) {
  std::vector<Moments> parts;
  for (const Series* chain : chains) {
    for (std::size_t index = 0; index < parts_each; ++index) {
      if (const Moments part = chain->part(index, parts_each); part.count > 0) parts.push_back(part);
    }
  }
  return parts;
}

/// Of Gelman and Rubin: how much wider all samples spread than those within half a chain.
std::optional<double> split_r_hat(std::span<const Series* const> chains) {
  const std::vector<Moments> halves = parts_of(chains, 2);
  Moments means;
  double within = 0;
  double samples = 0;
  for (const Moments& half : halves) {
    if (half.count < 2) return std::nullopt;
    means.merge({1, half.mean, 0});
    within += half.squares / (half.count - 1);
    samples += half.count;
  }
  if (within == 0 || means.count < 2) return std::nullopt;
  return std::sqrt(1 - means.count / samples + means.squares / (means.count - 1) / (within / means.count));
}

}  // namespace

void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  const double gap = other.mean - mean;
  const double share = other.count / (count + other.count);
  squares += other.squares + gap * gap * count * share;
  mean += gap * share;
  count += other.count;
}

void Series::add(double sample, std::size_t max_bins) {
  if (bins.empty() || bins.back().count == bin_size) {
    if (bins.size() == max_bins) {
      for (std::size_t bin = 0; bin < max_bins / 2; ++bin) bins[bin] = part(bin, max_bins / 2);
      bins.resize(max_bins / 2);
      bin_size *= 2;
    }
    bins.emplace_back();
  }
  bins.back().merge({1, sample, 0});
}

Moments Series::part(std::size_t index, std::size_t parts) const {
  Moments sum;
  for (std::size_t bin = bins.size() * index / parts; bin < bins.size() * (index + 1) / parts; ++bin)
    sum.merge(bins[bin]);
  return sum;
}

Estimate estimate_from(std::span<const Series* const> chains) {
  const std::vector<Moments> blocks = parts_of(chains, (wanted_blocks + chains.size() - 1) / chains.size());
  if (blocks.empty()) return {};
  Moments all;
  for (const Moments& block : blocks) all.merge(block);
  if (blocks.size() == 1) return {.mean = all.mean};

  double scatter = 0;
  for (const Moments& block : blocks) scatter += std::pow(block.count / all.count * (block.mean - all.mean), 2);
  const auto block_count = static_cast<double>(blocks.size());
  const double error_squared = scatter * block_count / (block_count - 1);
  const double variance = all.squares / (all.count - 1);
  Estimate estimate{all.mean, std::sqrt(error_squared), std::sqrt(variance), std::nullopt, split_r_hat(chains)};
  if (variance > 0) estimate.effective_samples = std::min(variance / error_squared, all.count);
  return estimate;
}

}  // namespace yoke::solvate
