#include "instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "indices.hpp"
#include "resources.hpp"

namespace yoke::beagle {
namespace {

using phylo::Engine;

std::size_t checked_count(int count) {
  constexpr int max_count = 1 << 24;
  if (count < 0 || count > max_count)
    throw InvalidArgument(fmt::format("a count of {} is not from 0 to {}", count, max_count));
  return count;
}

Engine::Sizes engine_sizes(const Instance::Sizes& sizes, long flags) {
  return {
      .states = checked_count(sizes.states),
      .categories = checked_count(sizes.categories),
      .patterns = static_cast<std::size_t>(sizes.patterns),
      .tips = checked_count(sizes.tips),
      .partials = checked_count(sizes.partials) + checked_count(sizes.compact),  // a compact tip may get partials too
      .matrices = checked_count(sizes.matrices),
      .scales = checked_count(sizes.scales),
      .precision = (flags & flag::single_precision) != 0 ? Precision::single : Precision::full};
}

/// A small problem runs on the calling thread, unless a GPU was asked for by its number.
Engine make_engine(int resource, const Engine::Sizes& sizes) {
  constexpr double max_products =
      5e5;  // in a traversal with its matrices: 30 taxa and 250 patterns of DNA with four rates
  const double products = static_cast<double>(sizes.patterns + 2 * sizes.states) *
                          static_cast<double>(sizes.categories * sizes.tips) * std::pow(sizes.states, 2);
  const Pool& devices = devices_of(resource);  // report a bad YOKE_DEVICES at any size
  return resource == 0 && products <= max_products ? Engine(sizes) : Engine(devices, sizes);
}

/// For `rates=kmixture`, MrBayes 3.2 sets the first rate and leaves stray memory in the others. Gamma rates can be tiny
/// too, but they ascend.
void check_rates(std::span<const double> rates) {
  for (const double rate : rates) {
    const bool is_tiny = rate != 0 && rate < 1e-30 * rates[0];
    const bool is_huge = rate > 1e30 * std::max(rates[0], 1.0) && std::isfinite(rate);
    if (rate < 0 || is_tiny || is_huge) {
      throw InvalidArgument(
          fmt::format("no model has the category rate {:g}. MrBayes passes such values for "
                      "rates=kmixture; run that with usebeagle=no",
                      rate));
    }
  }
}

}  // namespace

Instance::Instance(int resource, const Sizes& sizes, long flags)
    : tips_(sizes.tips),
      states_(sizes.states),
      patterns_(sizes.patterns),
      categories_(sizes.categories),
      flags_(flags),
      engine_(make_engine(resource, engine_sizes(sizes, flags))),
      partials_nodes_(std::max(checked_count(sizes.partials) + checked_count(sizes.compact), tips_)),
      holds_states_(partials_nodes_.size()),
      eigen_systems_(checked_count(sizes.eigen_systems)),
      frequencies_(std::max<std::size_t>(eigen_systems_.size(), 1)),
      category_weights_(frequencies_.size()),
      category_rates_(frequencies_.size()) {
  category_rates_[0].assign(categories_, 1);
  if ((flags & flag::no_threads) != 0) engine_.limit_threads(1);
}

Instance::Index Instance::node(int buffer) {
  return holds_states_[checked_index("buffer", buffer, partials_nodes_.size())] ? buffer : node_with_partials(buffer);
}

Instance::Index Instance::node_with_partials(int buffer) {
  std::optional<Index>& assigned = entry("buffer", partials_nodes_, buffer);
  if (!assigned) assigned = tips_ + partials_assigned_++;
  holds_states_[buffer] = false;
  return *assigned;
}

void Instance::set_thread_count(int count) { engine_.limit_threads(checked_count(count)); }

void Instance::set_tip_states(int tip, const int* states) {
  if (states_ <= Engine::max_tip_states) {
    engine_.set_tip(as_index(tip), {states, patterns_});
    holds_states_[tip] = true;
    return;
  }
  std::vector<double> partials;
  for (const std::size_t given : std::span(states, patterns_)) {
    for (std::size_t state = 0; state < states_; ++state)
      partials.push_back(state == given || given >= states_ ? 1 : 0);
  }
  set_tip_partials(tip, partials.data());
}

void Instance::set_tip_partials(int tip, const double* partials) {
  checked_index("tip", tip, tips_);
  engine_.set_partials(node_with_partials(tip), {partials, patterns_ * states_});
}

void Instance::set_partials(int buffer, const double* partials) {
  engine_.set_partials(node_with_partials(buffer), {partials, categories_ * patterns_ * states_});
}

void Instance::get_partials(int buffer, int cumulative_scale, double* partials) {
  const std::vector<double> values = engine_.partials(node(buffer));
  std::vector<double> factors(patterns_);
  if (cumulative_scale != no_index) get_log_scale_factors(cumulative_scale, factors.data());
  for (double& factor : factors) factor = std::exp(factor);
  for (std::size_t i = 0; i < values.size(); ++i) partials[i] = values[i] * factors[i / states_ % patterns_];
}

void Instance::set_pattern_weights(const double* weights) { engine_.set_pattern_weights({weights, patterns_}); }

void Instance::set_eigen_system(int index, const double* vectors, const double* inverse, const double* values) {
  phylo::EigenSystem& system = entry("eigensystem", eigen_systems_, index);
  system.vectors.assign(vectors, vectors + states_ * states_);
  system.inverse.assign(inverse, inverse + states_ * states_);
  system.values.assign(values, values + states_);
  if ((flags_ & flag::complex_eigenvalues) != 0) system.imaginary_values.assign(values + states_, values + 2 * states_);
  if ((flags_ & flag::transposed_inverse) == 0) return;
  for (std::size_t i = 0; i < states_ * states_; ++i) system.inverse[i] = inverse[i % states_ * states_ + i / states_];
}

void Instance::set_frequencies(int index, const double* frequencies) {
  entry("set of frequencies", frequencies_, index).assign(frequencies, frequencies + states_);
}

void Instance::set_category_weights(int index, const double* weights) {
  entry("set of weights", category_weights_, index).assign(weights, weights + categories_);
}

void Instance::set_category_rates(int index, const double* rates) {
  check_rates({rates, categories_});
  entry("set of rates", category_rates_, index).assign(rates, rates + categories_);
}

void Instance::update_matrices(std::span<const int> eigen_systems, int category_rates, const MatrixUpdates& updates) {
  std::span<const phylo::EigenSystem> systems{&entry("eigensystem", eigen_systems_, eigen_systems[0]), 1};
  std::vector<phylo::EigenSystem> by_category;
  if (eigen_systems.size() > 1) {
    for (const int index : eigen_systems) by_category.push_back(entry("eigensystem", eigen_systems_, index));
    systems = by_category;
  }
  const std::size_t count = updates.matrices.size();
  const std::array by_order{updates.matrices.data(), updates.first_derivatives, updates.second_derivatives};
  for (unsigned order = 0; order < by_order.size(); ++order) {
    if (!by_order[order]) continue;
    engine_.update_matrices(systems, entry("set of rates", category_rates_, category_rates),
                            {reinterpret_cast<const Index*>(by_order[order]), count}, {updates.lengths, count}, order);
  }
}

void Instance::set_matrix(int matrix, const double* entries, double missing) {
  engine_.set_matrix(as_index(matrix), {entries, matrix_size()}, missing);
}

void Instance::get_matrix(int matrix, double* entries) { std::ranges::copy(engine_.matrix(as_index(matrix)), entries); }

void Instance::convolve(int first, int second, int product) {
  const std::vector<double> left = engine_.matrix(as_index(first));
  const std::vector<double> right = engine_.matrix(as_index(second));
  std::vector<double> sums(matrix_size());
  for (std::size_t row = 0; row < categories_ * states_; ++row) {
    const double* own_right = &right[row / states_ * states_ * states_];
    for (std::size_t k = 0; k < states_; ++k) {
      for (std::size_t to = 0; to < states_; ++to)
        sums[row * states_ + to] += left[row * states_ + k] * own_right[k * states_ + to];
    }
  }
  engine_.set_matrix(as_index(product), sums);
}

void Instance::add_matrices(int first, int second, int sum) {
  std::vector<double> entries = engine_.matrix(as_index(first));
  std::ranges::transform(entries, engine_.matrix(as_index(second)), entries.begin(), std::plus());
  const double row_sum = std::reduce(entries.data(), entries.data() + states_);  // what missing data contributes
  engine_.set_matrix(as_index(sum), entries, row_sum);
}

void Instance::transpose(int matrix, int transposed) {
  std::vector<double> entries = engine_.matrix(as_index(matrix));
  for (std::size_t first = 0; first < entries.size(); first += states_ * states_) {
    for (std::size_t row = 0; row < states_; ++row) {
      for (std::size_t column = 0; column < row; ++column)
        std::swap(entries[first + row * states_ + column], entries[first + column * states_ + row]);
    }
  }
  engine_.set_matrix(as_index(transposed), entries);
}

Engine::Operation Instance::converted(const Operation& operation, int cumulative_scale) {
  return {.destination = node_with_partials(operation.destination),
          .first = {node(operation.first_child), as_index(operation.first_matrix)},
          .second = {node(operation.second_child), as_index(operation.second_matrix)},
          .scale_write = optional_index(operation.scale_write),
          .scale_read = optional_index(operation.scale_read),
          .cumulative = optional_index(cumulative_scale)};
}

void Instance::update_partials(std::span<const Operation> operations, int cumulative_scale) {
  for (const Operation& operation : operations) engine_.update_partials(converted(operation, cumulative_scale));
}

void Instance::reset_scale(int scale) { engine_.clear_scale(as_index(scale)); }

void Instance::add_scales(std::span<const int> scales, int cumulative) {
  for (const int scale : scales) engine_.add_scale(as_index(scale), as_index(cumulative));
}

void Instance::remove_scales(std::span<const int> scales, int cumulative) {
  for (const int scale : scales) engine_.remove_scale(as_index(scale), as_index(cumulative));
}

void Instance::get_log_scale_factors(int scale, double* factors) {
  std::ranges::copy(engine_.log_scale_factors(as_index(scale)), factors);
}

double Instance::log_likelihood(const Terms& terms) {
  terms_.clear();
  for (std::size_t i = 0; i < terms.nodes.size(); ++i) {
    Engine::Term& term = terms_.emplace_back();
    term.node = node(terms.nodes[i]);
    if (terms.children) term.child = {node(terms.children[i]), as_index(terms.matrices[i])};
    term.category_weights = entry("set of weights", category_weights_, terms.category_weights[i]);
    term.frequencies = entry("set of frequencies", frequencies_, terms.frequencies[i]);
    if (terms.cumulative_scales) term.cumulative = optional_index(terms.cumulative_scales[i]);
  }
  return last_log_likelihood_ = engine_.log_likelihood(terms_);
}

void Instance::get_site_log_likelihoods(double* sites) { std::ranges::copy(engine_.site_log_likelihoods(), sites); }

}  // namespace yoke::beagle
