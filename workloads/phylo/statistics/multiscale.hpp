#pragma once

// The curve fitting of the approximately unbiased test (Shimodaira 2002).

#include <span>
#include <vector>

namespace yoke::phylo {

/// Returns the approximately unbiased p-value of a region, such as that in which one tree is the best.
///
/// `scales` has the sizes of the replicates relative to the alignment. `counts[0][k]` is how many of the `replicates`
/// at scale k fell into the region. Each further row has the counts for a wider region around it. The narrowest region
/// with enough replicates gives the curvature of the boundary, because a fit to a few would give any p-value at all.
double unbiased_p_value(std::span<const double> scales, std::span<const std::vector<double>> counts, double replicates);

}  // namespace yoke::phylo
