#include "kernels/seeds/seed_attempt.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace yoke::align::kernels {
namespace {

/// A long query shares some words with many places of a real genome, so it needs more than one match.
std::size_t fewest_matches(std::size_t seeds) { return 1 + seeds / 16; }

double whole_cost(SeedAttempt::Sizes sizes) { return static_cast<double>(sizes.query_length) * sizes.target_residues; }

}  // namespace

SeedAttempt::SeedAttempt(const SeedRule& rule, Sizes sizes, std::int64_t loss, double budget)
    : max_loss_(loss),
      max_gaps_(rule.max_gaps(loss)),
      needed_matches_(sizes.seeds - loss / rule.seed_loss()),
      bin_shift_(static_cast<int>(std::bit_width(std::max<std::size_t>(max_gaps_, sizes.query_length / 8)))),
      budget_(budget) {}

std::optional<SeedAttempt> SeedAttempt::covering(const SeedRule& rule, Sizes sizes, std::int64_t loss) {
  if (loss / rule.seed_loss() + fewest_matches(sizes.seeds) > sizes.seeds) return std::nullopt;
  const SeedAttempt attempt(rule, sizes, loss, whole_cost(sizes) / 2);
  if (attempt.expected_cost(rule, sizes) > attempt.budget_ / 3) return std::nullopt;
  return attempt;
}

std::optional<SeedAttempt> SeedAttempt::speculative(const SeedRule& rule, Sizes sizes) {
  for (std::size_t matches = fewest_matches(sizes.seeds); matches <= sizes.seeds; matches += 1 + matches / 8) {
    const auto loss = static_cast<std::int64_t>(sizes.seeds - matches + 1) * rule.seed_loss() - 1;
    const SeedAttempt attempt(rule, sizes, loss, whole_cost(sizes) / 16);
    if (attempt.expected_cost(rule, sizes) <= attempt.budget_ / 8) return attempt;
  }
  return std::nullopt;
}

double SeedAttempt::expected_cost(const SeedRule& rule, Sizes sizes) const {
  // Words are unevenly common in a genome, which about doubles the chance of a match.
  const double matches_per_diagonal =
      std::ldexp(static_cast<double>(2 * sizes.seeds), -2 * static_cast<int>(rule.length()));
  const double matches = matches_per_diagonal * sizes.target_residues;
  const double neighbours = std::ldexp(matches_per_diagonal, bin_shift_ + 1);
  // The chance that enough neighbours make a cluster is at most this term of Poisson's series.
  double chance = 1;
  for (std::size_t count = 1; count < needed_matches_ && chance > 1e-12; ++count)
    chance *= neighbours / static_cast<double>(count);
  const auto length = static_cast<double>(sizes.query_length);
  return matches * (match_cost + std::min(chance, 1.0) * 2 * length * (length + 2 * static_cast<double>(max_gaps_)));
}

bool SeedAttempt::completes_cluster(std::uint64_t diagonal) {
  if (needed_matches_ == 1) return true;
  const auto number = static_cast<std::uint32_t>(diagonal >> bin_shift_);
  const auto matches_in = [this](std::uint32_t wanted) -> std::size_t {
    const Bin& bin = bins_[wanted % bins_.size()];
    return bin.number == wanted ? bin.matches : 0;
  };
  const std::size_t own = matches_in(number) + 1;
  bins_[number % bins_.size()] = {number, static_cast<std::uint32_t>(std::min(own, needed_matches_))};
  return own + std::max(matches_in(number - 1), matches_in(number + 1)) >= needed_matches_;
}

}  // namespace yoke::align::kernels
