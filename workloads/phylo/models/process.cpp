#include "models/process.hpp"

#include <Eigen/Eigenvalues>
#include <boost/math/special_functions/gamma.hpp>

namespace yoke::phylo {
namespace {

using Matrix = Eigen::MatrixXd;

/// Splits a gamma distribution of mean 1 into `count` equally likely parts, and returns the mean of each (Yang 1994).
std::vector<double> gamma_rates(double alpha, unsigned count) {
  const auto in_double = boost::math::policies::make_policy(boost::math::policies::promote_double<false>());
  std::vector<double> rates;
  double below = 0;
  for (unsigned part = 1; part <= count; ++part) {
    const double quantile = static_cast<double>(part) / count;
    const double up_to =
        part == count
            ? 1
            : boost::math::gamma_p(alpha + 1, boost::math::gamma_p_inv(alpha, quantile, in_double), in_double);
    constexpr double underflow = 1e-290;  // values this small come from an inaccurate inverse
    rates.push_back(up_to < underflow ? 0 : (up_to - below) * count);
    below = up_to;
  }
  return rates;
}

/// Returns the median of each of those parts, scaled to a mean of 1.
std::vector<double> median_gamma_rates(double alpha, unsigned count) {
  const auto in_double = boost::math::policies::make_policy(boost::math::policies::promote_double<false>());
  std::vector<double> rates;
  for (unsigned part = 0; part < count; ++part) {
    rates.push_back(std::max(boost::math::gamma_p_inv(alpha, (part + 0.5) / count, in_double), 1e-300));
  }
  rates = normalized(std::move(rates));
  for (double& rate : rates) rate *= count;
  return rates;
}

double exchangeability(const Model& model, std::size_t matrix, std::size_t higher, std::size_t lower) {
  if (model.type == DataType::protein) {
    const std::vector<double>& values =
        model.matrices.empty() ? model.rates.values : model.matrices[matrix].exchangeabilities;
    const std::size_t pair = higher * (higher - 1) / 2 + lower;
    return pair < values.size() ? values[pair] : 1;
  }
  const std::size_t rate_class = model.rate_classes[lower == 0 ? higher - 1 : lower + higher] - '0';
  return rate_class == 0 ? 1 : model.rates.values[rate_class - 1];
}

/// Decomposes the rate matrix Q. With D the diagonal matrix of the square roots of the frequencies, D Q D^-1 is
/// symmetric, so a symmetric solver can be used.
EigenSystem eigen_system(const Model& model, std::size_t matrix, const std::vector<double>& frequencies) {
  const auto states = static_cast<Eigen::Index>(model.states());
  Matrix symmetric = Matrix::Zero(states, states);
  double mean_rate = 0;
  for (Eigen::Index higher = 0; higher < states; ++higher) {
    for (Eigen::Index lower = 0; lower < higher; ++lower) {
      const double rate = exchangeability(model, matrix, higher, lower);
      symmetric(higher, lower) = rate * std::sqrt(frequencies[higher] * frequencies[lower]);
      symmetric(higher, higher) -= rate * frequencies[lower];
      symmetric(lower, lower) -= rate * frequencies[higher];
      mean_rate += 2 * rate * frequencies[higher] * frequencies[lower];
    }
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  EigenSystem system;
  for (Eigen::Index i = 0; i < states; ++i) {
    system.values.push_back(std::min(solver.eigenvalues()(i) / mean_rate, 0.0));
    for (Eigen::Index j = 0; j < states; ++j) {
      system.vectors.push_back(solver.eigenvectors()(i, j) / std::sqrt(frequencies[i]));
      system.inverse.push_back(solver.eigenvectors()(j, i) * std::sqrt(frequencies[j]));
    }
  }
  system.values.back() = 0;  // the largest is exactly 0, and a rounding error would grow with a branch's length
  return system;
}

/// Adds the category of invariable sites. If each category has its own matrix, this one gets their mean frequencies.
void add_invariable_category(double share, SubstitutionProcess& process) {
  if (process.systems.size() > 1) {
    std::vector<double> mean(process.frequencies[0].size());
    for (std::size_t category = 0; category < process.systems.size(); ++category) {
      for (std::size_t state = 0; state < mean.size(); ++state) {
        mean[state] += process.category_weights[category] * process.frequencies[category][state];
      }
    }
    process.frequencies.push_back(std::move(mean));
    process.systems.push_back(process.systems[0]);  // at rate 0, any system gives the identity
  }
  for (double& rate : process.category_rates) rate /= 1 - share;
  for (double& weight : process.category_weights) weight *= 1 - share;
  process.category_rates.push_back(0);
  process.category_weights.push_back(share);
}

}  // namespace

SubstitutionProcess process_of(const Model& model) {
  SubstitutionProcess process;
  for (std::size_t matrix = 0; matrix < std::max<std::size_t>(model.matrices.size(), 1); ++matrix) {
    std::vector<double>& frequencies = process.frequencies.emplace_back(
        model.frequencies.values.empty() ? model.matrices[matrix].frequencies : model.frequencies.values);
    // The eigenvectors are divided by the square roots of the frequencies, so none may be 0.
    for (double& frequency : frequencies) frequency = std::max(frequency, 1e-10);
    process.systems.push_back(eigen_system(model, matrix, frequencies));
  }

  process.category_rates = {1.0};
  process.category_weights.assign(model.categories, 1.0 / model.categories);
  if (!model.alpha.values.empty()) {
    process.category_rates =
        (model.uses_medians ? median_gamma_rates : gamma_rates)(model.alpha.values[0], model.categories);
  } else if (!model.category_rates.values.empty()) {
    process.category_rates = model.category_rates.values;
    process.category_weights = model.category_weights.values;
  }
  if (!model.invariable.values.empty()) add_invariable_category(model.invariable.values[0], process);
  return process;
}

}  // namespace yoke::phylo
