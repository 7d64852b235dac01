#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "yoke/solvate/report.hpp"

namespace yoke::solvate {

/// The count, mean and spread of some samples, in a form that can be merged.
struct Moments {
  void merge(const Moments& other);

  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared deviations from the mean.
};

/// A chain's samples of one quantity, in bounded memory. They are kept in bins of `bin_size` samples. When all bins are
/// full, neighbouring bins merge in pairs and `bin_size` doubles.
struct Series {
  /// Adds a sample. `max_bins` must be even, and the same in every call.
  void add(double sample, std::size_t max_bins);
  /// Divides the bins into `parts` nearly equal ranges, and returns the moments of the one at `index`.
  Moments part(std::size_t index, std::size_t parts) const;

  std::vector<Moments> bins;
  double bin_size = 1;
};

/// Estimates a quantity's mean and error from its series in independent chains.
Estimate estimate_from(std::span<const Series* const> chains);

}  // namespace yoke::solvate
