#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo {

/// What is fitted to each tree by maximum likelihood. Its topology never changes.
enum class Optimize : std::uint8_t {
  nothing,
  branches,
  all,  ///< Also the parameters that the model leaves open. Those that it gives stay.
};

struct Options {
  /// As IQ-TREE spells it, such as "HKY{4}+F+G4{0.5}".
  std::string model;
  /// Of the likelihoods that are returned. The search for an optimum is always in double.
  Precision precision = Precision::full;
  Optimize optimize = Optimize::nothing;
  bool site_likelihoods = false;
  /// Makes scoring and fitting throw `Cancelled`.
  std::stop_token stop;
};

struct Score {
  Tree tree;          ///< With fitted lengths, if any.
  std::string model;  ///< With every value spelled out.
  /// Minus infinity if the data cannot arise, as when different letters lie at distance 0.
  double log_likelihood = 0;
  /// For each column of the alignment, if asked for.
  std::vector<double> site_log_likelihoods;
};

/// Scores trees against one alignment, which stays on the devices, or passes through them in chunks if it is too large
/// for that. Any thread may use it.
class Scorer {
 public:
  /// Throws `InvalidArgument` for a misspelled model, or one with an open parameter that nothing fits; `BadInput` for
  /// letters that the model does not have, or a bad model file.
  Scorer(const Pool& devices, const Alignment& alignment, const Options& options);

  /// How many distinct columns the alignment has.
  std::size_t patterns() const;

  /// Throws `BadInput` unless the tree has exactly the alignment's taxa, and each branch has a length or is fitted.
  Score score(Tree tree) const;
  /// Scores many side by side, and calls `sink` in their order, on this thread. It gets all before a bad one.
  void score(TreeSource& trees, const std::function<void(Score)>& sink) const;

 private:
  class State;

  std::shared_ptr<const State> state_;
};

}  // namespace yoke::phylo
