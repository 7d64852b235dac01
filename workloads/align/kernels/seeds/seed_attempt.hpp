#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/seeds/seed_rule.hpp"

namespace yoke::align::kernels {

/// One attempt to find all alignments of a query that lose at most `max_loss`, with seeds of one length. Its costs are
/// in cells of a matrix, or the time that they take.
class SeedAttempt {
 public:
  /// The cost of following up one match of a seed, and of streaming one residue of the targets past the seeds.
  static constexpr double match_cost = 400;
  static constexpr double stream_cost = 32;

  struct Sizes {
    std::size_t query_length;
    std::size_t seeds;
    double target_residues;
  };

  /// Returns an attempt that covers `loss`, if chance matches leave it much cheaper than the whole matrices.
  static std::optional<SeedAttempt> covering(const SeedRule& rule, Sizes sizes, std::int64_t loss);
  /// Returns the attempt that covers the highest loss at so small a cost that it may well find nothing.
  static std::optional<SeedAttempt> speculative(const SeedRule& rule, Sizes sizes);

  std::int64_t max_loss() const { return max_loss_; }
  /// Returns how far an alignment can stray from the diagonal of any of its seeds.
  std::int64_t max_gaps() const { return max_gaps_; }
  /// Returns what the attempt may still cost.
  double budget() const { return budget_; }
  /// Returns whether the budget has covered `cost`.
  bool charge(double cost) { return (budget_ -= cost) >= 0; }

  /// Counts a match of a seed, and returns whether enough recent matches lie near its diagonal. That is true at the
  /// last seed of any alignment that the attempt covers. Matches must come in the order of their places in the targets.
  bool completes_cluster(std::uint64_t diagonal);

 private:
  SeedAttempt(const SeedRule& rule, Sizes sizes, std::int64_t loss, double budget);

  /// Returns the expected cost on random targets.
  double expected_cost(const SeedRule& rule, Sizes sizes) const;

  /// The matches on a range of diagonals. An alignment's matches lie in two neighbouring bins.
  struct Bin {
    std::uint32_t number = 0;
    std::uint32_t matches = 0;
  };

  std::int64_t max_loss_;
  std::int64_t max_gaps_;
  std::size_t needed_matches_;
  int bin_shift_;
  double budget_;
  /// A ring that spans twice the query's length, so no bin is reused while one alignment's matches come in.
  std::array<Bin, 16> bins_{};
};

}  // namespace yoke::align::kernels
