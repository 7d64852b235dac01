// The functions of an `Instance` for pre-order partials and derivatives.

#include <algorithm>

#include "indices.hpp"
#include "instance.hpp"

namespace yoke::beagle {

using phylo::Engine;

void Instance::set_root_pre_order_partials(int buffer, int frequencies) {
  const std::vector<double>& values = entry("set of frequencies", frequencies_, frequencies);
  std::vector<double> partials;
  for (std::size_t pattern = 0; pattern < patterns_; ++pattern)
    partials.insert(partials.end(), values.begin(), values.end());
  engine_.set_partials(node_with_partials(buffer), partials);
}

void Instance::update_pre_order_partials(std::span<const Operation> operations, int cumulative_scale) {
  for (const Operation& operation : operations)
    engine_.update_pre_order_partials(converted(operation, cumulative_scale));
}

std::vector<Engine::Edge> Instance::converted(const Edges& edges) {
  std::vector<Engine::Edge> found;
  for (std::size_t i = 0; i < edges.post_order.size(); ++i)
    found.push_back({node(edges.pre_order[i]), node(edges.post_order[i])});
  return found;
}

void Instance::edge_derivatives(const Edges& edges, const int* matrices, double* sites, double* sums,
                                double* sums_of_squares) {
  std::vector<Engine::Edge> all = converted(edges);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].derivative = as_index(matrices[i]);
  const std::vector<double>& weights = entry("set of weights", category_weights_, edges.category_weights);
  const std::size_t at_once = sites ? 1 : all.size();  // the engine keeps the sites' values of one edge
  for (std::size_t first = 0; first < all.size(); first += at_once) {
    for (const Engine::Derivative& found : engine_.derivatives({&all[first], at_once}, weights)) {
      if (sums) *sums++ = found.sum;
      if (sums_of_squares) *sums_of_squares++ = found.sum_of_squares;
    }
    if (sites) std::ranges::copy(engine_.site_derivatives(), sites + first * patterns_);
  }
}

void Instance::add_cross_products(const Edges& edges, int category_rates, const double* lengths, double* sums) {
  const std::vector<double> found =
      engine_.cross_products(converted(edges), {lengths, edges.post_order.size()},
                             entry("set of weights", category_weights_, edges.category_weights),
                             entry("set of rates", category_rates_, category_rates));
  if (sums) std::transform(found.begin(), found.end(), sums, sums, std::plus());
}

void Instance::differentiate(const Terms& term, int first_derivative, int second_derivative) {
  const auto with_matrix = [&](int derivative) {
    const Engine::Edge edge{node(term.nodes[0]), node(*term.children), as_index(*term.matrices), as_index(derivative)};
    return engine_.derivatives({&edge, 1}, entry("set of weights", category_weights_, *term.category_weights),
                               entry("set of frequencies", frequencies_, *term.frequencies))[0];
  };
  const Engine::Derivative first = with_matrix(first_derivative);
  last_derivatives_ = {first.sum, 0};
  last_site_derivatives_ = {engine_.site_derivatives(), std::vector<double>(patterns_)};
  if (second_derivative == no_index) return;
  // The second derivative of ln L is L'' / L - (L' / L)^2.
  last_derivatives_[1] = with_matrix(second_derivative).sum - first.sum_of_squares;
  std::ranges::transform(engine_.site_derivatives(), last_site_derivatives_[0], last_site_derivatives_[1].begin(),
                         [](double curvature, double slope) { return curvature - slope * slope; });
}

void Instance::get_derivatives(double* first, double* second) const {
  if (first) *first = last_derivatives_[0];
  if (second) *second = last_derivatives_[1];
}

void Instance::get_site_derivatives(double* first, double* second) const {
  if (first) std::ranges::copy(last_site_derivatives_[0], first);
  if (second) std::ranges::copy(last_site_derivatives_[1], second);
}

}  // namespace yoke::beagle
