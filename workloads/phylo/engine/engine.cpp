// The engine checks each call and appends it to a program, which goes to the devices when a call needs a result.

#include <fmt/format.h>

#include <algorithm>

#include "engine/engine_state.hpp"
#include "kernels/plan.hpp"

namespace yoke::phylo {
namespace {

using kernels::Action;
using kernels::none;

kernels::ProgramShape shape_of(const Engine::Sizes& sizes) {
  const auto narrow = [](std::size_t size) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(size, none - 1));
  };
  const kernels::ProgramShape shape{.real_bytes = bytes_of(sizes.precision),
                                    .states = narrow(sizes.states),
                                    .codes = narrow(sizes.states) + 1,
                                    .categories = narrow(sizes.categories),
                                    .tiles = narrow(tiles_for(narrow(sizes.patterns))),
                                    .tips = narrow(sizes.tips),
                                    .partials = narrow(sizes.partials) + 1,
                                    .matrices = narrow(sizes.matrices) + 1,
                                    .scales = narrow(sizes.scales) + 1,
                                    .last_tile_patterns = patterns_in_last_tile(sizes.patterns)};
  kernels::check_shape(shape);
  return shape;
}

}  // namespace

Engine::State::State(const Pool* devices, const Sizes& given)
    : sizes(given),
      shape(shape_of(sizes)),
      deferred(shape),
      store_(devices ? store_on_devices(*devices, deferred.device_shape()) : store_on_host(deferred.device_shape())),
      last_task_of_matrix_(deferred.device_shape().matrices) {}

void Engine::State::refuse_index(const char* what, Index index, std::size_t first, std::size_t count) {
  throw InvalidArgument(fmt::format("{} is no {}; there are {} from {} on", index, what, count, first));
}

Store& Engine::State::flushed() {
  if (!builder.steps.empty() || !builder.matrix_steps.empty()) run({});
  return *store_;
}

void Engine::State::run(std::span<double> sums) {
  const auto start_next_program = [this] {
    builder.matrix_steps.clear();
    builder.steps.clear();
    builder.numbers.clear();
    ++task_number_;
  };
  try {
    store_->run(builder, max_threads, sums);
  } catch (...) {
    start_next_program();
    throw;
  }
  start_next_program();
}

Engine::Engine(const Pool& devices, const Sizes& sizes) : state_(std::make_unique<State>(&devices, sizes)) {
  set_pattern_weights(std::vector(sizes.patterns, 1.0));
}
Engine::Engine(const Sizes& sizes) : state_(std::make_unique<State>(nullptr, sizes)) {
  set_pattern_weights(std::vector(sizes.patterns, 1.0));
}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

void Engine::limit_threads(unsigned count) { state_->max_threads = count; }

void Engine::update_matrices(std::span<const EigenSystem> systems, std::span<const double> rates,
                             std::span<const Index> matrices, std::span<const double> lengths, unsigned order) {
  const kernels::ProgramShape& shape = state_->shape;
  if (systems.size() != 1) check_size("eigensystems", systems.size(), shape.categories);
  for (const EigenSystem& system : systems) check_sizes(system, shape.states);
  check_size("rates", rates.size(), shape.categories);
  check_size("lengths", lengths.size(), matrices.size());
  State::check_within("order of a derivative", order, 0, 3);
  for (const Index matrix : matrices) state_->matrix(matrix);
  constexpr std::size_t max_numbers = 1 << 22;
  ProgramBuilder& builder = state_->builder;
  kernels::MatrixStep step{.derivative = order};
  if (systems.size() > 1) step.eigen_stride = kernels::eigen_system_size(shape.states);
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    step.destination = state_->deferred.assign_slot(matrices[i]);
    const bool needs_new_task =
        !state_->can_add_matrix(step.destination) || (i == 0 && builder.numbers.size() > max_numbers);
    if (needs_new_task) state_->flushed();
    if (needs_new_task || i == 0) {
      step.category_rates = builder.add(rates);
      step.eigen_system = builder.numbers.size();
      for (const EigenSystem& system : systems) builder.add(system, shape.states);
    }
    step.length = lengths[i];
    state_->add(step);
  }
}

kernels::Step Engine::State::step_for(const Operation& operation, Action action) const {
  if (operation.destination == operation.first.node || operation.destination == operation.second.node) {
    throw InvalidArgument(fmt::format("node {} cannot be computed from itself", operation.destination));
  }
  return {action,
          inner(operation.destination),
          branch(operation.first),
          branch(operation.second),
          scale(operation.scale_write),
          scale(operation.scale_read),
          scale(operation.cumulative)};
}

void Engine::update_partials(const Operation& operation) {
  state_->add(state_->step_for(operation, Action::combine));
  state_->has_scaled = state_->has_scaled || operation.scale_write.has_value();
}

void Engine::update_pre_order_partials(const Operation& operation) {
  state_->inner(operation.first.node);
  kernels::Step step = state_->step_for(operation, Action::propagate_down);
  if (state_->has_scaled && !operation.scale_write && !operation.scale_read) {
    step.scale_write = state_->shape.scales - 1;
    step.cumulative = none;
  }
  state_->add(step);
}

void Engine::clear_scale(Index scale) {
  state_->add({.action = Action::clear_scale, .destination = state_->scale(scale)});
}

void Engine::add_scale(Index scale, Index cumulative) {
  state_->add(
      {.action = Action::add_scale, .destination = state_->scale(cumulative), .scale_read = state_->scale(scale)});
}

void Engine::remove_scale(Index scale, Index cumulative) {
  state_->add(
      {.action = Action::remove_scale, .destination = state_->scale(cumulative), .scale_read = state_->scale(scale)});
}

double Engine::log_likelihood(std::span<const Term> terms) {
  const auto step_for = [this](const Term& term) -> kernels::Step {
    check_size("category weights", term.category_weights.size(), state_->shape.categories);
    check_size("frequencies", term.frequencies.size(), state_->shape.states);
    return {.action = Action::add_term,
            .first = {state_->inner(term.node)},
            .second = term.child ? state_->branch(*term.child) : kernels::Branch{},
            .scale_read = state_->scale(term.cumulative)};
  };
  if (terms.empty()) throw InvalidArgument("a likelihood needs a term");
  for (const Term& term : terms) step_for(term);  // check all first, so that a bad term leaves none queued
  ProgramBuilder& builder = state_->builder;
  for (const Term& term : terms) {
    kernels::Step step = step_for(term);
    step.weights = builder.add_weights(term.category_weights, term.frequencies);
    state_->deferred.translate(step, builder.steps);
  }
  builder.steps.push_back({.action = Action::sum_logs});
  double sum = 0;
  state_->run({&sum, 1});
  return sum;
}

std::vector<Engine::Derivative> Engine::derivatives(std::span<const Edge> edges,
                                                    std::span<const double> category_weights,
                                                    std::span<const double> frequencies) {
  const std::vector ones(state_->shape.states, 1.0);
  if (frequencies.empty()) frequencies = ones;
  check_size("category weights", category_weights.size(), state_->shape.categories);
  check_size("frequencies", frequencies.size(), ones.size());
  std::vector<kernels::Step> steps;
  for (const Edge& edge : edges) {
    steps.push_back(state_->step_across(edge, Action::derivative));
    steps.back().destination = 2 * (steps.size() - 1);
    steps.back().derivative_matrix = state_->matrix(edge.derivative);
  }
  const std::uint32_t weights = state_->builder.add_weights(category_weights, frequencies);
  state_->deferred.sort_by_age(steps);
  for (kernels::Step& step : steps) {
    step.weights = weights;
    state_->deferred.translate(step, state_->builder.steps);
  }
  std::vector<double> sums(2 * edges.size());
  state_->run(sums);
  std::vector<Derivative> found;
  for (std::size_t i = 0; i < edges.size(); ++i) found.push_back({sums[2 * i], sums[2 * i + 1]});
  return found;
}

std::vector<double> Engine::cross_products(std::span<const Edge> edges, std::span<const double> lengths,
                                           std::span<const double> category_weights, std::span<const double> rates) {
  const kernels::ProgramShape& shape = state_->shape;
  check_size("lengths", lengths.size(), edges.size());
  check_size("category weights", category_weights.size(), shape.categories);
  check_size("rates", rates.size(), shape.categories);
  std::vector<kernels::Step> steps;
  for (const Edge& edge : edges) steps.push_back(state_->step_across(edge, Action::cross_products));
  ProgramBuilder& builder = state_->builder;
  const std::uint32_t weights = builder.add_weights(category_weights, std::vector(shape.states, 1.0));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].weights = weights;
    steps[i].category_factors = builder.numbers.size();
    for (std::size_t category = 0; category < shape.categories; ++category)
      builder.numbers.push_back(lengths[i] * rates[category] * category_weights[category]);
  }
  state_->deferred.sort_by_age(steps);
  for (const kernels::Step& step : steps) state_->deferred.translate(step, builder.steps);
  std::vector<double> sums(std::size_t{shape.states} * shape.states);
  state_->run(sums);
  return sums;
}

kernels::Step Engine::State::step_across(const Edge& edge, Action action) {
  const Index lower_matrix = edge.matrix ? matrix(*edge.matrix) : edge.lower < shape.tips ? identity_matrix() : none;
  return {.action = action, .first = {inner(edge.upper)}, .second = {node(edge.lower), lower_matrix}};
}

}  // namespace yoke::phylo
