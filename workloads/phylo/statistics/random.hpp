#pragma once

#include <cstdint>

namespace yoke::phylo {

/// The SplitMix64 generator of Steele, Lea and Flood (2014). A stream depends only on its seed and its number.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t number) : state_(mix(mix(seed) + number)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15); }
  /// Returns a uniform number in (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  /// Returns the number of successes in `trials` trials, each of which has `probability`.
  std::uint64_t binomial(std::uint64_t trials, double probability);

 private:
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace yoke::phylo
