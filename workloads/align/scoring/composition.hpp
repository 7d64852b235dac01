#pragma once

// The statistics of ungapped alignments, which depend only on the scores and on the frequencies of the letters.

#include <array>
#include <cstdint>
#include <string_view>

#include "yoke/align/scoring.hpp"

namespace yoke::align {

/// Computes the Karlin-Altschul parameters of ungapped alignments for any composition.
class UngappedStatistics {
 public:
  /// `substitution` must accept the 20 amino acids, or the four bases.
  explicit UngappedStatistics(const Substitution& substitution);

  /// Returns lambda divided by the relative entropy, for the usual composition. That is the number of columns that a
  /// chance alignment takes for each unit of its score.
  double columns_per_score() const;

  /// Returns the factor, at most 1, by which the biased composition of an alignment's two rows lowers gapped lambda.
  double lambda_factor(std::string_view query_row, std::string_view target_row) const;

 private:
  static constexpr std::size_t max_letters = 20;
  using Frequencies = std::array<double, max_letters>;

  using PairFrequencies = std::array<Frequencies, max_letters>;

  Frequencies counts_in(std::string_view row) const;
  static PairFrequencies outer_product(const Frequencies& query, const Frequencies& target);
  /// Returns the positive root of sum(p_ij exp(lambda s_ij)) = 1, or 0 if the expected score is not negative. The
  /// frequencies need not add up to 1.
  double lambda_for(const PairFrequencies& pairs) const;

  std::string_view letters_;
  Frequencies usual_{};
  std::array<std::array<int, max_letters>, max_letters> scores_{};
  /// The index in `letters_` of each character in either case, or `max_letters` if it is none of them.
  std::array<std::uint8_t, 256> indices_{};
  /// All scores lie on a grid from `lowest_` to `highest_`, and these are their places on it.
  std::array<std::array<int, max_letters>, max_letters> grid_places_{};
  int grid_step_ = 0;
  int lowest_ = 0;
  int highest_ = 0;
  double usual_lambda_ = 0;
};

}  // namespace yoke::align
