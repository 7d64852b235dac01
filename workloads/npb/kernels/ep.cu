// The EP benchmark. It generates pairs of Gaussian deviates by the polar method, sums them, and counts them in ten bins
// by their magnitude.

#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/benchmarks.hpp"
#include "kernels/random.hpp"

namespace yoke::npb {
namespace {

using grid::Index;

constexpr RandomState ep_seed = 271828183;
/// Each point of the loop handles a block of this many pairs. A block's count then fits in `count_bits`, so its ten
/// counts fit in two words.
constexpr Index block_pairs = 2048;
constexpr int count_bits = 12;

/// Returns the natural logarithm of a normal number. Unlike `std::log`, it can be vectorised. With t = 2^e m and m near
/// 1, the result is e ln 2 + 2 artanh((m - 1) / (m + 1)).
constexpr double logarithm(double t) {
  constexpr auto root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  const std::uint64_t biased = (std::bit_cast<std::uint64_t>(t) + (one - root_half)) >> 52;
  const double exponent = std::bit_cast<double>(biased | std::bit_cast<std::uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>(std::bit_cast<std::uint64_t>(t) - (biased << 52) + one);
  const double s = (m - 1) / (m + 1);
  double series = 2.0 / 19;
  for (int power = 17; power > 0; power -= 2) series = series * (s * s) + 2.0 / power;
  return exponent * std::numbers::ln2 + s * series;
}

/// The results of one block of pairs.
struct BlockSums {
  std::array<double, 4> sums;           ///< The sums of x, y, |x| and |y|.
  std::array<std::uint64_t, 2> counts;  ///< The counts of bins 0 to 4 and of bins 5 to 9, packed in bit fields.
};

/// Processes one block. `first` is the generator's state for its first number, and `jumps(i)` advances that by i pairs.
YOKE_ANYWHERE inline BlockSums sum_block(RandomState first, grid::View<const RandomState, 1> jumps) {
  double sum_x = 0;
  double sum_y = 0;
  double sum_abs_x = 0;
  double sum_abs_y = 0;
  std::uint64_t low_bins = 0;
  std::uint64_t high_bins = 0;
#pragma omp simd reduction(+ : sum_x, sum_y, sum_abs_x, sum_abs_y, low_bins, high_bins)
  for (Index pair = 0; pair < block_pairs; ++pair) {
    const double xi = 2 * fraction_of(first * jumps(pair)) - 1;
    const double eta = 2 * fraction_of(first * multiplier * jumps(pair)) - 1;
    const double t = xi * xi + eta * eta;
    const double bounded = t <= 1 ? t : 1;  // a rejected pair then has deviates of 0
    const double factor = std::sqrt(-2 * logarithm(bounded) / bounded);
    const double abs_x = std::fabs(xi * factor);
    const double abs_y = std::fabs(eta * factor);
    sum_x += xi * factor;
    sum_y += eta * factor;
    sum_abs_x += abs_x;
    sum_abs_y += abs_y;
    const std::uint64_t bin = std::bit_cast<std::uint64_t>(std::floor(abs_x > abs_y ? abs_x : abs_y) + 0x1p52) % 16;
    const std::uint64_t accepted = t <= 1 ? 1 : 0;
    const std::uint64_t count = accepted << count_bits * (bin < 5 ? bin : bin - 5) % 64;
    low_bins += bin < 5 ? count : 0;
    high_bins += bin < 5 ? 0 : count;
  }
  return {{sum_x, sum_y, sum_abs_x, sum_abs_y}, {low_bins, high_bins}};
}

}  // namespace

Outcome run_ep(const grid::Machine& machine, const Problem& problem) {
  const Stopwatch stopwatch(machine);
  const grid::Array<RandomState, 1> jumps = powers_of(machine, multiplier * multiplier, block_pairs);
  const auto body = YOKE_BODY((Index block, auto jump, auto sums, auto counts) {
    const BlockSums block_sums = sum_block(ep_seed * power_of(multiplier, 2 * block_pairs * block + 1), jump);
    for (int sum = 0; sum < 4; ++sum) sums.take(sum, block_sums.sums[sum]);
    for (int bin = 0; bin < 10; ++bin)
      counts.take(bin, static_cast<Index>(block_sums.counts[bin / 5] >> count_bits * (bin % 5)) % (1 << count_bits));
  });
  std::array<double, 4> sums{};
  std::array<Index, 10> counts{};
  const grid::Layout<1> blocks(machine, {(Index{1} << problem.size) / block_pairs});
  grid::Loop(blocks).run(body, read(jumps), grid::sum(sums), grid::sum(counts));

  const auto accepted = static_cast<double>(std::accumulate(counts.begin(), counts.end(), Index{0}));
  return {stopwatch.seconds(),
          {{"sum_x", sums[0]},
           {"sum_y", sums[1]},
           {"sum_abs_x", sums[2]},
           {"sum_abs_y", sums[3]},
           {"accepted_pairs", accepted}},
          {counts.begin(), counts.end()}};
}

}  // namespace yoke::npb
