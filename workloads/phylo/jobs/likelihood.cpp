#include "jobs/likelihood.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::phylo {
namespace {

/// The term that +ASC adds to a partition's log-likelihood. It is a function of the constant patterns' log-likelihoods.
struct Correction {
  double value = 0;
  /// The derivatives by those. With them as weights, the constant patterns have the same gradient as the correction.
  std::vector<double> weights;
};

Correction correction_of(const Partition& partition, std::span<const double> log_likelihoods) {
  const Model& model = partition.model;
  Correction correction;
  if (model.ascertainment == Ascertainment::stamatakis) {
    correction.weights = model.constant_sites;
    for (std::size_t state = 0; state < model.states(); ++state) {
      if (correction.weights[state] > 0) correction.value += correction.weights[state] * log_likelihoods[state];
    }
    return correction;
  }
  // On a large tree the likelihoods themselves underflow, so they are taken relative to the largest.
  log_likelihoods = log_likelihoods.first(model.states());
  const double largest = *std::ranges::max_element(log_likelihoods);
  double sum = 0;
  for (const double each : log_likelihoods) sum += std::exp(each - largest);
  const double log_constant = largest + std::log(sum);
  double slope = 0;  // of the correction, by `log_constant`
  if (model.ascertainment == Ascertainment::felsenstein) {
    slope = model.constant_sites[0];
    correction.value = slope * log_constant;
  } else {
    const auto sites = static_cast<double>(partition.patterns.sites);
    const double variable = -std::expm1(log_constant);
    // If no site can vary, the data is impossible.
    if (!(variable > 0)) return {-HUGE_VAL, std::vector(model.states(), 0.0)};
    correction.value = -sites * std::log(variable);
    slope = sites * std::exp(log_constant) / variable;
  }
  for (const double each : log_likelihoods) correction.weights.push_back(slope * std::exp(each - log_constant));
  return correction;
}

}  // namespace

Likelihood::Likelihood(const Pool& devices, std::span<Partition> partitions, const std::stop_token& stop)
    : partitions_(partitions) {
  std::size_t total_bytes = 0;
  for (const Partition& partition : partitions) total_bytes += partition.patterns.tile_data.size();
  for (Partition& partition : partitions) {
    Patterns& patterns = partition.patterns;
    const std::size_t other_bytes = total_bytes - patterns.tile_data.size();
    evaluators_.emplace_back(devices, patterns.shape, std::move(patterns.tile_data), stop, other_bytes);
  }
}

Likelihood Likelihood::stopped_by(const std::stop_token& stop) const {
  Likelihood copy = *this;
  for (Evaluator& evaluator : copy.evaluators_) evaluator = evaluator.stopped_by(stop);
  return copy;
}

Likelihood::Pending Likelihood::start(std::size_t partition, double rate, const Evaluator::Request& request) const {
  std::vector<double> lengths(request.lengths.begin(), request.lengths.end());
  for (double& length : lengths) length *= rate;
  const Evaluator& evaluator = evaluators_[partition];
  const Partition& own = partitions_[partition];
  Pending pending;
  pending.partition_ = &own;
  pending.rate_ = rate;
  pending.observed_ =
      evaluator.start({request.traversal, request.process, lengths, request.precision, request.returns_sites});
  if (own.model.ascertainment == Ascertainment::none) return pending;

  // The correction depends on how far the sum of these likelihoods is below 1, which takes double precision.
  const auto start_constant = [&](const std::vector<double>& weights) {
    return evaluator.with_one_tile(own.patterns.constant_tile(weights), weights.size())
        .start({request.traversal, request.process, lengths, Precision::full, true});
  };
  pending.constant_ = start_constant(std::vector(own.model.states(), 0.0));
  if (request.traversal.has_gradient) {
    pending.constant_ = start_constant(correction_of(own, pending.constant_->get().pattern_log_likelihoods).weights);
  }
  return pending;
}

Likelihood::Pending Likelihood::start(std::size_t partition, double rate, const Traversal& traversal,
                                      const Model& model, std::span<const double> lengths, bool returns_sites) const {
  const PackedProcess process(process_of(model), partitions_[partition].patterns.state_sets);
  return start(partition, rate, {traversal, process, lengths, Precision::full, returns_sites});
}

Evaluator::Values Likelihood::Pending::get() {
  Evaluator::Values values = observed_.get();
  if (!values.pattern_log_likelihoods.empty()) values.pattern_log_likelihoods.resize(partition_->patterns.count);
  if (constant_) {
    const Evaluator::Values constant = constant_->get();
    const double correction = correction_of(*partition_, constant.pattern_log_likelihoods).value;
    values.log_likelihood += correction;
    std::ranges::transform(values.by_lengths, constant.by_lengths, values.by_lengths.begin(), std::plus());
    for (double& each : values.pattern_log_likelihoods)
      each += correction / static_cast<double>(partition_->patterns.sites);
  }
  for (double& derivative : values.by_lengths) derivative *= rate_;
  for (double& square : values.squares) square *= rate_ * rate_;
  return values;
}

}  // namespace yoke::phylo
