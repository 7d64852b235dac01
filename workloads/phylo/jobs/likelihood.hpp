#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "jobs/evaluator.hpp"
#include "jobs/partitions.hpp"

namespace yoke::phylo {

/// Computes the log-likelihood of each partition of an alignment and its gradient by the branch lengths. It applies the
/// partition's rate and its correction for ascertainment bias.
class Likelihood {
 public:
  /// An evaluation of one partition whose tasks have been submitted. `get` waits for them.
  class Pending {
   public:
    /// Derivatives are by the tree's lengths, not the partition's.
    Evaluator::Values get();
    const Event& last_task() const { return constant_ ? constant_->last_task() : observed_.last_task(); }

   private:
    friend class Likelihood;

    const Partition* partition_ = nullptr;
    double rate_ = 1;
    Evaluator::Pending observed_;
    /// The evaluation of the constant patterns, if the model has +ASC.
    std::optional<Evaluator::Pending> constant_;
  };

  /// Moves the partitions' `tile_data` to the devices. The partitions must outlive this object and its copies.
  Likelihood(const Pool& devices, std::span<Partition> partitions, const std::stop_token& stop);

  std::span<const Partition> partitions() const { return partitions_; }
  /// Returns the total number of threads of all devices.
  std::size_t threads() const { return evaluators_[0].threads(); }
  /// Returns a copy with the same data that obeys another stop token.
  Likelihood stopped_by(const std::stop_token& stop) const;

  /// Submits the tasks for one partition, whose branches are `rate` times as long as the request says. A gradient
  /// under +ASC first waits for the likelihoods of the constant patterns.
  Pending start(std::size_t partition, double rate, const Evaluator::Request& request) const;
  /// Likewise in double precision, for a model that has not been packed yet.
  Pending start(std::size_t partition, double rate, const Traversal& traversal, const Model& model,
                std::span<const double> lengths, bool returns_sites) const;

 private:
  std::span<const Partition> partitions_;
  std::vector<Evaluator> evaluators_;
};

}  // namespace yoke::phylo
