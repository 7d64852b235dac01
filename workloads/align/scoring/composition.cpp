#include "scoring/composition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "scoring/letters.hpp"

namespace yoke::align {
namespace {

/// The frequencies of `amino_acids` in percent, as BLAST assumes them (Robinson and Robinson 1991).
constexpr std::array usual_amino_acids{7.805, 1.925, 5.364, 6.295, 3.856, 7.377, 2.199, 5.142, 5.744, 9.019,
                                       2.243, 4.487, 5.203, 4.264, 5.129, 7.120, 5.841, 6.441, 1.330, 3.216};

}  // namespace

UngappedStatistics::UngappedStatistics(const Substitution& substitution)
    : letters_(substitution.alphabet() == Alphabet::protein ? amino_acids : "ACGT") {
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    usual_[i] = letters_ == amino_acids ? usual_amino_acids[i] / 100 : 0.25;
    for (std::size_t j = 0; j < letters_.size(); ++j) {
      scores_[i][j] = substitution.score(letters_[i], letters_[j]);
      lowest_ = std::min(lowest_, scores_[i][j]);
      highest_ = std::max(highest_, scores_[i][j]);
    }
  }
  for (std::size_t character = 0; character < indices_.size(); ++character) {
    indices_[character] = std::min(letters_.find(upper_case(static_cast<char>(character))), max_letters);
  }
  // Only the scores of BLAST's tables and their multiples come here, so a grid of their common divisor is small.
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    grid_step_ = std::gcd(grid_step_, std::gcd(scores_[0][i], scores_[i][i]));
  }
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    for (std::size_t j = 0; j < letters_.size(); ++j) grid_places_[i][j] = (scores_[i][j] - lowest_) / grid_step_;
  }
  usual_lambda_ = lambda_for(outer_product(usual_, usual_));
}

double UngappedStatistics::columns_per_score() const {
  double score_per_column = 0;
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    for (std::size_t j = 0; j < letters_.size(); ++j) {
      score_per_column += usual_[i] * usual_[j] * std::exp(usual_lambda_ * scores_[i][j]) * scores_[i][j];
    }
  }
  return 1 / score_per_column;
}

double UngappedStatistics::lambda_factor(std::string_view query_row, std::string_view target_row) const {
  // The aligned pairs are left out. Otherwise two similar segments would look biased just because they are similar.
  PairFrequencies pairs = outer_product(counts_in(query_row), counts_in(target_row));
  for (std::size_t column = 0; column < query_row.size(); ++column) {
    const std::size_t i = indices_[static_cast<unsigned char>(query_row[column])];
    const std::size_t j = indices_[static_cast<unsigned char>(target_row[column])];
    if (i < max_letters && j < max_letters) --pairs[i][j];
  }

  // BLAST scales lambda by the ratio of the ungapped lambdas (Schaffer et al. 2001), and then aligns again. yoke keeps
  // its optimal alignment, which gaps have let run far through a biased region. The exponent makes up for that. It is
  // fitted so that reversed proteins have no more hits than their E-values predict.
  constexpr double exponent = 2.5;
  const double ratio = lambda_for(pairs) / usual_lambda_;
  return ratio >= 1 ? 1 : std::pow(ratio, exponent);
}

UngappedStatistics::Frequencies UngappedStatistics::counts_in(std::string_view row) const {
  // These pseudocounts keep a short segment from looking biased by chance.
  constexpr double pseudocounts = 20;
  std::array<std::size_t, max_letters + 1> counts{};
  for (const char letter : row) ++counts[indices_[static_cast<unsigned char>(letter)]];
  Frequencies frequencies{};
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    frequencies[i] = static_cast<double>(counts[i]) + pseudocounts * usual_[i];
  }
  return frequencies;
}

UngappedStatistics::PairFrequencies UngappedStatistics::outer_product(const Frequencies& query,
                                                                      const Frequencies& target) {
  PairFrequencies pairs{};
  for (std::size_t i = 0; i < max_letters; ++i) {
    for (std::size_t j = 0; j < max_letters; ++j) pairs[i][j] = query[i] * target[j];
  }
  return pairs;
}

double UngappedStatistics::lambda_for(const PairFrequencies& pairs) const {
  std::vector<double> chances((highest_ - lowest_) / grid_step_ + 1);
  double expected_score = 0;
  for (std::size_t i = 0; i < letters_.size(); ++i) {
    for (std::size_t j = 0; j < letters_.size(); ++j) {
      chances[grid_places_[i][j]] += pairs[i][j];
      expected_score += pairs[i][j] * scores_[i][j];
    }
  }
  if (expected_score >= 0) return 0;
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;

  // The sum is convex in lambda, so Newton's method converges from any start above the root.
  double lambda = -std::log(chances.back()) / highest_;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double growth = std::exp(lambda * grid_step_);
    double power = std::exp(lambda * lowest_);
    double sum = 0;
    double slope = 0;
    for (int score = lowest_; const double chance : chances) {
      sum += chance * power;
      slope += chance * power * score;
      power *= growth;
      score += grid_step_;
    }
    const double change = (sum - 1) / slope;
    lambda -= change;
    if (change < 1e-9 * lambda) break;
  }
  return lambda;
}

}  // namespace yoke::align
