#pragma once

// The problem that the traversal benchmark gives each library: one full evaluation of a tree under JC with four rate
// categories. That covers all matrices, all partials, and the likelihood at the root.

#include <array>
#include <functional>
#include <vector>

namespace yoke::beagle {
class Library;
}

namespace yoke::bench {

/// A rooted binary tree, with a state for each tip and pattern. The tips are the first nodes.
struct TreeProblem {
  static constexpr std::array rates{0.03338775, 0.25191592, 0.82026848, 2.89442785};

  int taxa() const { return static_cast<int>(tips.size()); }
  int patterns() const { return static_cast<int>(tips[0].size()); }

  std::vector<std::vector<int>> tips;
  /// `children[i]` are the children of node `taxa() + i`. The last node is the root.
  std::vector<std::array<int, 2>> children;
  /// The length of the branch above each node except the root.
  std::vector<double> lengths;
};

/// Evaluates the tree once, and returns the log-likelihood.
using Evaluation = std::function<double()>;

/// Sets up the problem on BEAGLE or on the drop-in. If `scales` is true, every fourth node rescales its partials.
Evaluation with_beagle(const beagle::Library& library, const TreeProblem& problem, long required_flags, bool scales);
Evaluation with_libpll(const TreeProblem& problem);

}  // namespace yoke::bench
