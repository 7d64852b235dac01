#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "yoke/phylo/engine.hpp"

namespace yoke::phylo::testing {

/// A test model whose states lie on a circle, with one rate to the next state and one to the previous. Its eigenvectors
/// are sines and cosines for any number of states, and its eigenvalues are complex unless the two rates are equal.
struct CircularModel {
  EigenSystem eigen_system() const {
    EigenSystem system{std::vector<double>(states * states)};
    const auto count = static_cast<double>(states);
    for (std::size_t k = 0; k < states; ++k) {
      const std::size_t waves = (k + 1) / 2;
      const double angle = 2 * std::numbers::pi * static_cast<double>(waves) / count;
      const bool is_real = waves == 0 || 2 * waves == states;
      const bool is_sine = !is_real && k % 2 == 0;
      system.values.push_back((forward + backward) * (std::cos(angle) - 1));
      system.imaginary_values.push_back(is_real ? 0 : (is_sine ? -1 : 1) * (forward - backward) * std::sin(angle));
      for (std::size_t state = 0; state < states; ++state) {
        const double phase = angle * static_cast<double>(state);
        system.inverse.push_back((is_sine ? std::sin(phase) : std::cos(phase)) * std::sqrt((is_real ? 1 : 2) / count));
        system.vectors[state * states + k] = system.inverse.back();
      }
    }
    return system;
  }

  /// Returns the transition matrix without using the eigensystem, as a sum over a Poisson number of jumps.
  std::vector<double> transitions(double time) const {
    const double mean = (forward + backward) * time;
    std::vector<double> first_row(states);
    std::vector<double> after_jumps(states);
    after_jumps[0] = std::exp(-mean);
    for (int jumps = 1; jumps < 150; ++jumps) {
      const std::vector<double> before = after_jumps;
      for (std::size_t to = 0; to < states; ++to) {
        first_row[to] += before[to];
        after_jumps[to] =
            (forward * before[(to + states - 1) % states] + backward * before[(to + 1) % states]) * time / jumps;
      }
    }
    std::vector<double> matrix(states * states);
    for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = first_row[(i % states + states - i / states) % states];
    return matrix;
  }

  std::size_t states;
  double forward;
  double backward;
};

}  // namespace yoke::phylo::testing
