#pragma once

#include <span>
#include <vector>

namespace yoke::solvate {

/// The multistate Bennett acceptance ratio (Shirts and Chodera 2008): the free energies of several states, from samples
/// of each that have been evaluated in all. Energies are in units of kT.
class Mbar {
 public:
  /// `energies` has a row for each sample, with its energy in each state. `counts` says how many samples were drawn
  /// from each state, which must be at least one. The order of the rows does not matter.
  Mbar(std::vector<double> energies, std::vector<double> counts);

  /// Returns the states' free energies, relative to the first.
  const std::vector<double>& free_energies() const { return free_energies_; }
  /// Returns a sample's weight in the averages of a state. The weights of a state sum to 1.
  double weight(std::size_t sample, std::size_t state) const {
    return probabilities_[sample * counts_.size() + state] / counts_[state];
  }
  /// Returns the probability that a sample of state `from` is assigned to state `to`.
  double overlap(std::size_t from, std::size_t to) const {
    return products_[from * counts_.size() + to] / counts_[from];
  }

  /// Returns a number for each sample. To first order, the error of the free energy of state `first` minus that of
  /// `second` is the error of the sum of these numbers. So their autocorrelation gives that error.
  std::vector<double> influences(std::size_t first, std::size_t second) const;

 private:
  /// Sets the probabilities and their products for the present free energies. Returns the objective, which is convex.
  double evaluate(std::span<const double> energies);
  /// Divides `vector` by the objective's Hessian, with the first state held fixed.
  std::vector<double> solve(std::vector<double> vector) const;

  std::vector<double> counts_;
  std::vector<double> free_energies_;
  std::vector<double> probabilities_;  ///< For each sample, the probability that it came from each state.
  std::vector<double> products_;       ///< For each pair of states, the sum of the products of those probabilities.
};

}  // namespace yoke::solvate
