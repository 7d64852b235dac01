#pragma once

// Turns scores with decimals into whole numbers of a smaller unit, so that the kernels compute them exactly.

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <optional>
#include <string_view>

#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"

namespace yoke::align {

/// Returns the smallest scale at which `score` is a whole number, or nothing if it has over three decimals or exceeds
/// `max_scoring_value`.
inline std::optional<int> scale_of(double score) {
  constexpr int finest_scale = 1000;
  if (!(std::abs(score) <= max_scoring_value)) return std::nullopt;
  const double units = std::round(score * finest_scale);
  if (std::abs(score * finest_scale - units) > 1e-6) return std::nullopt;
  return finest_scale / std::gcd(static_cast<int>(units), finest_scale);
}

/// As `scale_of`, but throws `InvalidArgument` about `what` in place of returning nothing.
inline int checked_scale(double score, std::string_view what) {
  if (const std::optional<int> scale = scale_of(score)) return *scale;
  throw InvalidArgument(fmt::format("{0} is {1}; it must lie between -{2} and {2}, with at most three decimals", what,
                                    score, max_scoring_value));
}

inline int in_units(double score, int scale) { return static_cast<int>(std::lround(score * scale)); }

}  // namespace yoke::align
