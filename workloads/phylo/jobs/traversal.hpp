#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/program.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo {

/// The steps that evaluate one tree, for `Scaling::automatic`, without their `weights`. The branch above node n uses
/// matrix n - 1, and sum 0 is the log-likelihood.
struct Traversal {
  static constexpr std::uint32_t scales = 2;

  std::vector<kernels::Step> steps;
  std::uint32_t partials = 0;
  /// If true, sum 2n - 1 is the derivative by the length of the branch above node n, and sum 2n is the sum of the
  /// squares of the sites' derivatives.
  bool has_gradient = false;
  /// For a gradient, the transition matrices must be followed by the derivatives of these, and then by the derivative
  /// at length 0.
  std::vector<std::uint32_t> differentiated_matrices;
};

/// The tree that a traversal is built from, and where the steps find its data.
struct TraversalInput {
  const Tree& tree;
  /// For each node, its row in the alignment, or `none` for an inner node.
  std::span<const std::uint32_t> tips;
  std::uint32_t tip_count;
  double min_fitted_length;
};

/// Builds the steps for the log-likelihood. They reuse buffers, and need only about log2(tips) of them. Inner branches
/// of length 0 are collapsed.
Traversal likelihood_traversal(const TraversalInput& input, Precision precision);
/// Likewise in double precision, for any lengths that a fit may try.
Traversal likelihood_traversal_for_fit(const TraversalInput& input);
/// Builds the steps for the log-likelihood and its derivatives by all branch lengths. The pass up the tree keeps every
/// node's partials, and the pass down uses them for the derivatives. The model must be time-reversible.
Traversal gradient_traversal(const TraversalInput& input);

}  // namespace yoke::phylo
