#include "statistics/multiscale.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

namespace yoke::phylo {
namespace {

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }
double normal_density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }

/// The boundary of a region, as seen from the data, in standard deviations.
struct Boundary {
  /// Returns the normal quantile of the share of replicates that miss the region.
  double z_at(double scale) const { return distance * std::sqrt(scale) + curvature / std::sqrt(scale); }

  double distance = 0;
  double curvature = 0;
};

/// Finds the boundary by maximum likelihood, with Fisher's scoring. Returns nothing if the counts do not determine it.
std::optional<Boundary> fit_boundary(std::span<const double> scales, std::span<const double> counts,
                                     double replicates) {
  Boundary boundary;
  for (int iteration = 0; iteration < 100; ++iteration) {
    double by_distance = 0;
    double by_curvature = 0;
    // The information matrix.
    double of_distance = 0;
    double of_both = 0;
    double of_curvature = 0;
    for (std::size_t k = 0; k < scales.size(); ++k) {
      const double z = std::clamp(boundary.z_at(scales[k]), -20.0, 20.0);
      const double slope = normal_density(z) / (normal_tail(z) * normal_tail(-z));
      const double score = slope * (replicates * normal_tail(z) - counts[k]);
      const double information = slope * replicates * normal_density(z);
      by_distance += score * std::sqrt(scales[k]);
      by_curvature += score / std::sqrt(scales[k]);
      of_distance += information * scales[k];
      of_both += information;
      of_curvature += information / scales[k];
    }
    const double determinant = of_distance * of_curvature - of_both * of_both;
    if (!(determinant > 1e-9 * of_both * of_both)) break;
    const double distance_step = (of_curvature * by_distance - of_both * by_curvature) / determinant;
    const double curvature_step = (of_distance * by_curvature - of_both * by_distance) / determinant;
    boundary.distance += distance_step;
    boundary.curvature += curvature_step;
    if (std::abs(distance_step) + std::abs(curvature_step) < 1e-8) return boundary;
  }
  return std::nullopt;
}

/// Returns by bisection the distance at which the shares of all scales add up to `total_share`.
double distance_for(double total_share, double curvature, std::span<const double> scales) {
  double low = -64;
  double high = 64;
  while (high - low > 1e-9) {
    const Boundary middle{(low + high) / 2, curvature};
    double sum = 0;
    for (const double scale : scales) sum += normal_tail(middle.z_at(scale));
    (sum > total_share ? low : high) = middle.distance;
  }
  return low;
}

}  // namespace

double unbiased_p_value(std::span<const double> scales, std::span<const std::vector<double>> counts,
                        double replicates) {
  const auto total_of = [](const std::vector<double>& row) { return std::reduce(row.begin(), row.end()); };
  const double total = total_of(counts[0]);
  const double all = replicates * static_cast<double>(scales.size());
  if (total == 0 || total == all) return total / all;
  const double enough = std::min(300.0, all / 20);
  const auto row =
      std::ranges::find_if(counts, [&](const std::vector<double>& each) { return total_of(each) >= enough; });
  std::optional<Boundary> boundary = row == counts.end() ? std::nullopt : fit_boundary(scales, *row, replicates);
  if (!boundary) return total / all;
  if (row != counts.begin()) boundary->distance = distance_for(total / replicates, boundary->curvature, scales);
  return normal_tail(boundary->distance - boundary->curvature);
}

}  // namespace yoke::phylo
