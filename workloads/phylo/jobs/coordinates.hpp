#pragma once

// Which parameters a fit changes, their bounds, and the coordinates in which it searches.

#include <span>
#include <vector>

#include "jobs/partitions.hpp"
#include "yoke/team.hpp"

namespace yoke::phylo {

/// Returns the least length that a fit gives a branch. At most 0.001 substitutions are then expected on it in all.
double min_fitted_length(std::size_t sites);

/// The coordinates of a fit: the branch lengths, then the logarithms of the partitions' free rates, and then each
/// partition's free parameters.
class Coordinates {
 public:
  struct Bounds {
    double lower;
    double upper;
    double max_step = 1;
  };

  /// All that is not free keeps its value in `start`. With `fits_rates`, the rates that +BU does not give are free. If
  /// all are, their mean over the sites stays 1.
  Coordinates(std::span<const Partition> partitions, Estimate start, bool fits_rates, double min_length);

  /// Returns the coordinates of a point, moved into their bounds.
  std::vector<double> of(Estimate point) const;
  Estimate point_at(std::span<const double> x) const;
  Model model_at(std::size_t partition, std::span<const double> x) const;
  const std::vector<Bounds>& bounds() const { return bounds_; }

  const std::vector<std::size_t>& partitions_with_free_rate() const { return with_free_rate_; }
  /// Returns the indices of the coordinates of a partition's model.
  IndexRange of_model(std::size_t partition) const { return {model_starts_[partition], model_starts_[partition + 1]}; }
  /// Returns the derivatives by the coordinates of the free rates, given those by the logarithms of all `rates`.
  std::vector<double> by_free_rates(std::span<const double> rates, std::span<const double> by_log_rates) const;

 private:
  std::vector<double> rates_at(std::span<const double> x) const;

  Estimate start_;
  std::vector<Bounds> bounds_;
  std::vector<double> site_shares_;
  std::vector<std::size_t> with_free_rate_;
  std::vector<std::size_t> model_starts_;
};

}  // namespace yoke::phylo
