#include "jobs/series.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::solvate {
namespace {

std::vector<Moments> parts_of(std::span<const Series* const> chains, std::size_t parts_each) {
  std::vector<Moments> parts;
  for (const Series* chain : chains) {
    for (std::size_t index = 0; index < parts_each; ++index) {
      if (const Moments part = chain->part(index, parts_each); part.count > 0) parts.push_back(part);
    }
  }
  return parts;
}

/// Returns the split R-hat of Gelman and Rubin: the spread of all samples relative to that within half a chain.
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

/// Estimates the variance of the mean from the autocovariances of the bins within each chain. It sums them over growing
/// lags for as long as two consecutive lags add up to more than 0 (Geyer 1992). Chains that never mix thus count as one
/// sample each.
std::optional<double> variance_of_mean(std::span<const Series* const> chains, const Moments& all) {
  struct Covariance {
    double sum = 0;
    double weight = 0;  ///< The fraction of all pairs of samples that `sum` covers.
  };
  const auto add_lag = [&](std::size_t lag, Covariance& total) {
    for (const Series* chain : chains) {
      for (std::size_t bin = lag; bin < chain->bins.size(); ++bin) {
        const Moments& early = chain->bins[bin - lag];
        const Moments& late = chain->bins[bin];
        const double weight = (lag == 0 ? 1 : 2) * early.count * late.count / (all.count * all.count);
        total.sum += weight * (early.mean - all.mean) * (late.mean - all.mean);
        total.weight += weight;
      }
    }
  };
  Covariance total;
  add_lag(0, total);
  for (std::size_t lag = 1;; lag += 2) {
    Covariance longer = total;
    add_lag(lag, longer);
    add_lag(lag + 1, longer);
    if (!(longer.sum > total.sum) || longer.weight > 0.75) break;  // a NaN must end the loop too
    total = longer;
  }
  // Deviations from the samples' own mean underestimate the covariances. The division corrects that bias.
  return total.weight < 1 ? std::optional(total.sum / (1 - total.weight)) : std::nullopt;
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
  Moments all;
  for (const Moments& chain : parts_of(chains, 1)) all.merge(chain);
  if (all.count == 0) return {};
  const std::optional<double> error_squared = variance_of_mean(chains, all);
  if (!error_squared) return {.mean = all.mean};

  const double variance = all.squares / (all.count - 1);
  Estimate estimate{all.mean, std::sqrt(*error_squared), std::sqrt(variance), std::nullopt, split_r_hat(chains)};
  if (variance > 0) estimate.effective_samples = std::min(variance / *error_squared, all.count);
  return estimate;
}

}  // namespace yoke::solvate
