#pragma once

#include "jobs/likelihood.hpp"

namespace yoke::phylo {

/// Fits all branch lengths, the models' free parameters and, with `fits_rates`, the partitions' rates together, by
/// maximum likelihood. It starts from the models and rates of `start`, and from the tree's own lengths where it has
/// them. Throws `BadInput` if no starting point has a finite likelihood.
Estimate fit(const Likelihood& likelihood, const TraversalInput& input, Estimate start, bool fits_rates);

}  // namespace yoke::phylo
