#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "yoke/export.h"
#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo {

/// Selects what is fitted to each tree by maximum likelihood. The topology never changes.
enum class Optimize : std::uint8_t {
  nothing,
  branches,  ///< The branch lengths.
  all,       ///< The branch lengths, the partitions' rates, and every parameter for which a model gives no value.
};

/// The settings of a `Scorer`.
struct Options {
  /// The substitution model in the syntax of IQ-TREE or RAxML-NG, such as "HKY{4}+F+G4{0.5}". With `partitions`, it is
  /// the model of those to which the file gives none.
  std::string model;
  /// The precision in which the returned likelihoods are computed. Fitting always uses double.
  Precision precision = Precision::full;
  Optimize optimize = Optimize::nothing;
  /// Whether to fill in `Score::site_log_likelihoods`.
  bool site_likelihoods = false;
  /// Once a stop is requested through this token, scoring and fitting throw `Cancelled`.
  std::stop_token stop;
  /// The path of a partition file in NEXUS or RAxML form, or empty. The partitions share the branch lengths, each at
  /// its own rate.
  std::string partitions;
  /// Whether to fill in `Score::pattern_log_likelihoods`, which `Scorer::test` needs.
  bool test = false;
  /// The number of that test's bootstrap replicates at each of its scales, from 100 to 100,000,000.
  std::size_t replicates = 10'000;
  /// The seed of those replicates.
  std::uint64_t seed = 1;
};

/// The result for one tree.
struct Score {
  Tree tree;  ///< The tree that was scored, with its new branch lengths if they were fitted.
  /// The model string, with the value of every parameter written out. With partitions, it is the text of a NEXUS
  /// partition file that has each one's model and rate.
  std::string model;
  /// Minus infinity if the data is impossible on this tree, as when tips with different letters are at distance 0.
  double log_likelihood = 0;
  /// One value for each column of the alignment that is in a partition, if `Options::site_likelihoods` is set, and
  /// otherwise empty.
  std::vector<double> site_log_likelihoods;
  /// One value for each distinct column if `Options::test` is set, and otherwise empty.
  std::vector<double> pattern_log_likelihoods;
};

/// How one tree compares with the others of a set. A small p-value rejects the tree.
struct TreeTest {
  double delta_lnl = 0;  ///< The best tree's log-likelihood, less this one's.
  double bp_rell = 0;    ///< The share of the RELL bootstrap's replicates in which this tree is the best.
  double p_kh = 0;       ///< The p-value of the one-sided test of Kishino and Hasegawa (1989).
  double p_sh = 0;       ///< The p-value of the test of Shimodaira and Hasegawa (1999).
  double p_au = 0;       ///< The p-value of the approximately unbiased test (Shimodaira 2002).
};

/// Computes the likelihoods of trees for one alignment and model.
///
/// The scorer copies the alignment to the devices once. If it is too large to stay there, it is sent in chunks with
/// each tree. Several threads may use one scorer at once, and copies of a scorer share its state.
class YOKE_API Scorer {
 public:
  /// Parses the model and compresses the alignment into site patterns. The caller need not keep the arguments alive.
  ///
  /// Throws `InvalidArgument` if the model string is malformed, or leaves a parameter without a value that
  /// `options.optimize` does not fit. Throws `BadInput` if the alignment has letters outside the model's alphabet, or
  /// has constant sites under +ASC, or if a model file or the partition file is malformed.
  Scorer(const Pool& devices, const Alignment& alignment, const Options& options);

  /// Returns the number of distinct columns in the alignment, summed over the partitions.
  std::size_t patterns() const;
  /// Returns the number, from 1, that each site which is scored has in the alignment's file. It is empty if no site is
  /// left out.
  const std::vector<std::size_t>& site_numbers() const;
  /// Returns what a user should know about how the partition file was applied.
  const std::vector<std::string>& notes() const;

  /// Scores one tree, after fitting it if the options say so, and waits for the result.
  ///
  /// Throws `BadInput` if the tree's taxa are not exactly the alignment's, or if a branch has no usable length and
  /// lengths are not being fitted.
  Score score(Tree tree) const;
  /// Scores all trees of `trees`, several at a time. Calls `sink` on the calling thread, in the order of the input.
  ///
  /// If a tree is bad, `sink` first receives the scores of all earlier trees, and then the error is thrown.
  void score(TreeSource& trees, const std::function<void(Score)>& sink) const;

  /// Tests the trees against each other, and returns a result for each. It uses only the scores' `log_likelihood` and
  /// `pattern_log_likelihoods`. The work runs on the pool's first CPU device in this process, or else on all cores.
  ///
  /// Throws `InvalidArgument` unless the scores come from this scorer, and `Options::test` is set.
  std::vector<TreeTest> test(std::span<const Score> scores) const;

 private:
  class State;

  std::shared_ptr<const State> state_;
};

}  // namespace yoke::phylo
