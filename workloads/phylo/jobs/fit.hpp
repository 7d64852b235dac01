#pragma once

#include <vector>

#include "jobs/evaluator.hpp"
#include "models/model.hpp"

namespace yoke::phylo {

/// Values for a model's parameters and for a tree's branch lengths. `lengths[i]` is the branch above node i + 1.
struct Estimate {
  Model model;
  std::vector<double> lengths;
};

/// Returns the least length that a fit gives a branch. At most 0.001 substitutions are then expected on it in all.
double min_fitted_length(std::size_t sites);

/// Fits all branch lengths and the model's free parameters together, by maximum likelihood. It starts from the tree's
/// own lengths where it has them. Throws `BadInput` if no starting point has a finite likelihood.
Estimate fit(const Evaluator& evaluator, const TraversalInput& input, const Model& model,
             const std::vector<double>& state_sets);

}  // namespace yoke::phylo
