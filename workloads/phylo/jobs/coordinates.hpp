#pragma once

// Which parameters a fit changes, their bounds, and the unbounded coordinates in which it searches.

#include <span>
#include <vector>

#include "jobs/likelihood.hpp"
#include "yoke/team.hpp"

namespace yoke::phylo {

/// Maps an unbounded coordinate x to a value between two bounds, by a squared sine. An optimum at a bound then becomes
/// a smooth stationary point in x.
struct BoundedTransform {
  double value(double x) const;
  double derivative(double x) const;
  double coordinate(double value) const;

  double lower;
  double upper;
  double scale;
  double margin = 1e-6;  ///< How near to a bound a search may start, as a share of the range.
};

/// Returns the least length that a fit gives a branch. At most 0.001 substitutions are then expected on it in all.
double min_fitted_length(std::size_t sites);

/// The coordinates of a fit: those of the branch lengths, then those of the free rates of partitions, and then those of
/// each partition's free parameters.
class Coordinates {
 public:
  /// All that is not free keeps its value in `start`. With `fits_rates`, the rates that +BU does not give are free. If
  /// all are, their mean over the sites stays 1.
  Coordinates(std::span<const Partition> partitions, Estimate start, bool fits_rates, double min_length);

  std::vector<double> of(Estimate point) const;
  Estimate point_at(std::span<const double> x) const;
  Model model_at(std::size_t partition, std::span<const double> x) const;

  /// Returns the indices of the coordinates of a partition's model.
  IndexRange of_model(std::size_t partition) const { return {model_starts_[partition], model_starts_[partition + 1]}; }
  /// Returns a step in one of those that suits a forward difference.
  double difference_step(std::size_t partition) const;
  /// Returns the log-likelihood's derivatives by the coordinates of the lengths and the rates, at `x`.
  std::vector<double> by_lengths_and_rates(std::span<const double> x, const Likelihood::Gradient& gradient) const;

 private:
  /// A small partition's parameters change the likelihood less, so their coordinates are compressed.
  BoundedTransform for_partition(BoundedTransform transform, std::size_t partition) const;
  std::vector<double> rates_at(std::span<const double> x) const;

  Estimate start_;
  BoundedTransform lengths_;
  std::vector<double> site_shares_;
  std::vector<std::size_t> with_free_rate_;
  std::vector<std::size_t> model_starts_;
};

}  // namespace yoke::phylo
