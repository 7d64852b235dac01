#include "hydration/mbar.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::solvate {

Mbar::Mbar(std::vector<double> energies, std::vector<double> counts)
    : counts_(std::move(counts)), free_energies_(counts_.size()), probabilities_(energies.size()) {
  const std::size_t states = counts_.size();
  const auto assigned_to = [&](std::size_t state) {
    return std::accumulate(&products_[state * states], &products_[state * states] + states, 0.0);
  };
  // Newton's method, with steps that are shortened until the objective falls.
  constexpr double max_step = 5;
  double objective = evaluate(energies);
  for (int iteration = 0; iteration < 1000; ++iteration) {
    std::vector<double> step(states);
    for (std::size_t state = 0; state < states; ++state) step[state] = counts_[state] - assigned_to(state);
    step = solve(step);
    const double longest = std::max(std::ranges::max(step), -std::ranges::min(step));
    if (!(longest > 1e-7)) return;
    const std::vector<double> start = free_energies_;
    const double before = objective;
    double scale = std::min(1.0, max_step / longest);
    do {
      for (std::size_t state = 0; state < states; ++state) free_energies_[state] = start[state] + scale * step[state];
      objective = evaluate(energies);
      scale /= 2;
    } while (objective > before && scale * longest > 1e-3);
  }
}

double Mbar::evaluate(std::span<const double> energies) {
  const std::size_t states = counts_.size();
  std::vector<double> offsets(states);
  for (std::size_t state = 0; state < states; ++state)
    offsets[state] = free_energies_[state] + std::log(counts_[state]);
  products_.assign(states * states, 0);
  double objective = -std::inner_product(counts_.begin(), counts_.end(), free_energies_.begin(), 0.0);
  for (std::size_t first = 0; first < energies.size(); first += states) {
    const std::span<double> row(&probabilities_[first], states);
    for (std::size_t state = 0; state < states; ++state) row[state] = offsets[state] - energies[first + state];
    const double largest = std::ranges::max(row);
    // The floor keeps the products out of the slow denormal range.
    for (double& term : row) term = std::exp(std::max(term - largest, -100.0));
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& term : row) term /= sum;
    objective += largest + std::log(sum);
    for (std::size_t state = 0; state < states; ++state) {
      const double own = row[state];
      for (std::size_t other = 0; other < states; ++other) products_[state * states + other] += own * row[other];
    }
  }
  return objective;
}

std::vector<double> Mbar::solve(std::vector<double> vector) const {
  const auto states = static_cast<Eigen::Index>(counts_.size());
  const Eigen::Map<const Eigen::MatrixXd> products(products_.data(), states, states);
  Eigen::MatrixXd hessian = -products;
  // The small addition keeps the matrix invertible when some states have no overlap.
  hessian.diagonal().array() += products.rowwise().sum().array() + 1e-9;
  Eigen::Map<Eigen::VectorXd> rest(vector.data() + 1, states - 1);
  rest = hessian.bottomRightCorner(states - 1, states - 1).llt().solve(rest).eval();
  vector[0] = 0;
  return vector;
}

std::vector<double> Mbar::influences(std::size_t first, std::size_t second) const {
  std::vector<double> difference(counts_.size());
  difference[first] -= 1;
  difference[second] += 1;
  const std::vector<double> response = solve(difference);
  std::vector<double> numbers(probabilities_.size() / counts_.size());
  for (std::size_t sample = 0; sample < numbers.size(); ++sample) {
    numbers[sample] =
        std::inner_product(response.begin(), response.end(), &probabilities_[sample * counts_.size()], 0.0);
  }
  return numbers;
}

}  // namespace yoke::solvate
