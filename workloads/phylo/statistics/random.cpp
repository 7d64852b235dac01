// Draws binomial numbers. The standard library's method differs between its versions, so a seed would not be portable.

#include "statistics/random.hpp"

#include <cmath>
#include <numbers>

namespace yoke::phylo {
namespace {

/// Returns the logarithm of n!, by Stirling's series unless n is small.
double log_factorial(double n) {
  if (n < 8) {
    double product = 1;
    for (int factor = 2; factor <= n; ++factor) product *= factor;
    return std::log(product);
  }
  return (n + 0.5) * std::log(n) - n + 0.5 * std::log(2 * std::numbers::pi) + (1.0 / 12 - 1 / (360 * n * n)) / n;
}

/// Adds up the probabilities of 0, 1, 2 and so on, until they pass a uniform number.
double binomial_by_inversion(RandomStream& random, double trials, double probability) {
  const double odds = probability / (1 - probability);
  double mass = std::exp(trials * std::log1p(-probability));
  double rest = random.uniform();
  double count = 0;
  while (rest > mass && mass > 0 && count < trials) {
    rest -= mass;
    mass *= odds * (trials - count) / (count + 1);
    ++count;
  }
  return count;
}

/// The method BTRS of Hörmann (1993), with its names for the constants. It needs a mean of at least 10.
double binomial_by_rejection(RandomStream& random, double trials, double probability) {
  const double deviation = std::sqrt(trials * probability * (1 - probability));
  const double b = 1.15 + 2.53 * deviation;
  const double a = -0.0873 + 0.0248 * b + 0.01 * probability;
  for (;;) {
    const double u = random.uniform() - 0.5;
    const double v = random.uniform();
    const double us = 0.5 - std::abs(u);
    const double count = std::floor((2 * a / us + b) * u + trials * probability + 0.5);
    if (count < 0 || count > trials) continue;
    if (us >= 0.07 && v <= 0.92 - 4.2 / b) return count;
    const double mode = std::floor((trials + 1) * probability);
    const double log_mass_ratio = log_factorial(mode) + log_factorial(trials - mode) - log_factorial(count) -
                                  log_factorial(trials - count) +
                                  (count - mode) * std::log(probability / (1 - probability));
    if (std::log(v * (2.83 + 5.1 / b) * deviation / (a / (us * us) + b)) <= log_mass_ratio) return count;
  }
}

}  // namespace

std::uint64_t RandomStream::binomial(std::uint64_t trials, double probability) {
  if (probability > 0.5) return trials - binomial(trials, 1 - probability);
  if (trials == 0 || probability <= 0) return 0;
  const auto count = static_cast<double>(trials);
  return static_cast<std::uint64_t>(count * probability < 10 ? binomial_by_inversion(*this, count, probability)
                                                             : binomial_by_rejection(*this, count, probability));
}

}  // namespace yoke::phylo
