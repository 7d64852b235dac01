#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "yoke/solvate/report.hpp"

namespace yoke::solvate {

struct Moments {
  void merge(const Moments& other);

  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of those of the deviations from the mean.
};

/// A chain's samples of one quantity, in bounded memory: bins of equally many, which merge in pairs when all are full.
struct Series {
  /// `max_bins` is even, and the same in every call.
  void add(double sample, std::size_t max_bins);
  /// One of `parts` nearly equal runs of bins.
  Moments part(std::size_t index, std::size_t parts) const;

  std::vector<Moments> bins;
  double bin_size = 1;
};

/// Pools independent chains.
Estimate estimate_from(std::span<const Series* const> chains);

}  // namespace yoke::solvate
