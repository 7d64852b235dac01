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

double exchangeability(const Model& model, std::size_t higher, std::size_t lower) {
  if (model.type == DataType::protein) return model.exchangeabilities[higher * (higher - 1) / 2 + lower];
  const std::size_t rate_class = model.rate_classes[lower == 0 ? higher - 1 : lower + higher] - '0';
  return rate_class == 0 ? 1 : model.rates.values[rate_class - 1];
}

/// Decomposes the rate matrix Q. With D the diagonal matrix of the square roots of the frequencies, D Q D^-1 is
/// symmetric, so a symmetric solver can be used.
EigenSystem eigen_system(const Model& model, const std::vector<double>& frequencies) {
  const auto states = static_cast<Eigen::Index>(model.states());
  Matrix symmetric = Matrix::Zero(states, states);
  double mean_rate = 0;
  for (Eigen::Index higher = 0; higher < states; ++higher) {
    for (Eigen::Index lower = 0; lower < higher; ++lower) {
      const double rate = exchangeability(model, higher, lower);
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

}  // namespace

SubstitutionProcess process_of(const Model& model) {
  SubstitutionProcess process;
  // The eigenvectors are divided by the square roots of the frequencies, so none may be 0.
  for (const double frequency : model.frequencies.values) process.frequencies.push_back(std::max(frequency, 1e-10));
  process.system = eigen_system(model, process.frequencies);

  const double variable = model.invariable.values.empty() ? 1 : 1 - model.invariable.values[0];
  process.category_rates =
      model.alpha.values.empty() ? std::vector{1.0} : gamma_rates(model.alpha.values[0], model.gamma_categories);
  for (double& rate : process.category_rates) rate /= variable;
  process.category_weights.assign(model.gamma_categories, variable / model.gamma_categories);
  if (!model.invariable.values.empty()) {
    process.category_rates.push_back(0);
    process.category_weights.push_back(1 - variable);
  }
  return process;
}

}  // namespace yoke::phylo
