// The engine checks each call and appends it to a program, which goes to the devices when a call needs a result.

#include "yoke/phylo/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numbers>

#include "engine/cherries.hpp"
#include "engine/shards.hpp"
#include "kernels/plan.hpp"

namespace yoke::phylo {
namespace {

using kernels::Action;
using kernels::none;
using kernels::tile_patterns;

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
                                    .partials = narrow(sizes.partials),
                                    .matrices = narrow(sizes.matrices),
                                    .scales = narrow(sizes.scales)};
  kernels::check_shape(shape);
  return shape;
}

void check_within(std::string_view what, std::size_t index, std::size_t first, std::size_t count) {
  if (index < first || index - first >= count) {
    throw InvalidArgument(fmt::format("{} is no {}; there are {} from {} on", index, what, count, first));
  }
}

/// The bytes of an array of floats or doubles, depending on the engine's precision.
class RealArray {
 public:
  RealArray(const kernels::ProgramShape& shape, std::vector<std::byte> given)
      : bytes(std::move(given)), width_(shape.real_bytes) {}
  RealArray(const kernels::ProgramShape& shape, std::size_t size)
      : RealArray(shape, std::vector<std::byte>(size * shape.real_bytes)) {}

  void set(std::size_t index, double value) {
    const auto single = static_cast<float>(value);
    width_ == sizeof single ? std::memcpy(&bytes[index * width_], &single, sizeof single)
                            : std::memcpy(&bytes[index * width_], &value, sizeof value);
  }
  double at(std::size_t index) const { return width_ == sizeof(float) ? as<float>(index) : as<double>(index); }
  /// Reads an element of a scale buffer, which holds integers as wide as the reals.
  double exponent_at(std::size_t index) const {
    return width_ == sizeof(float) ? as<std::int32_t>(index) : as<std::int64_t>(index);
  }

  std::vector<std::byte> bytes;

 private:
  template <class T>
  double as(std::size_t index) const {
    T value;
    std::memcpy(&value, &bytes.at(index * sizeof value), sizeof value);
    return static_cast<double>(value);
  }

  std::size_t width_;
};

}  // namespace

/// The engine's device memory, and the program of calls that have not been sent yet.
class Engine::State {
 public:
  State(const Pool& devices, const Sizes& sizes)
      : shape(shape_of(sizes)),
        patterns(sizes.patterns),
        cherries(shape),
        shards_(devices, cherries.device_shape()),
        last_task_of_matrix_(cherries.device_shape().matrices) {}

  // These four check an index from the caller, and return it in the form that a step uses.

  Index inner(Index node) const {
    check_within("buffer of partials", node, shape.tips, shape.partials);
    return node;
  }
  Index matrix(Index index) const {
    check_within("matrix", index, 0, shape.matrices);
    return index;
  }
  Index scale(std::optional<Index> index) const {
    if (index) check_within("scale buffer", *index, 0, shape.scales);
    return index.value_or(none);
  }
  kernels::Branch branch(Branch given) const {
    check_within("node", given.node, 0, std::size_t{shape.tips} + shape.partials);
    return {given.node, matrix(given.matrix)};
  }

  /// Returns the index of a value in one buffer of partials, with the buffer's tiles laid end to end.
  std::size_t index_of(std::size_t category, std::size_t pattern, std::size_t state) const {
    return pattern / tile_patterns * shape.partials_size() + (category * shape.states + state) * tile_patterns +
           pattern % tile_patterns;
  }
  std::size_t matrix_bytes() const { return shape.matrix_size() * shape.real_bytes; }

  void add(const kernels::Step& step) {
    constexpr std::size_t max_steps = 1 << 18;
    if (builder.steps.size() >= max_steps) flushed();
    cherries.translate(step, builder.steps);
  }

  /// Returns whether the current program can also compute this matrix. A task computes all its matrices in parallel
  /// before its first step, so the program must have no steps yet, and must not compute the same matrix already.
  bool can_add_matrix(Index matrix) const {
    return builder.steps.empty() && last_task_of_matrix_[matrix] != task_number_;
  }
  void add(const kernels::MatrixStep& step) {
    last_task_of_matrix_[step.destination] = task_number_;
    builder.matrix_steps.push_back(step);
  }

  /// Submits the queued calls and returns the shards, so that what the caller does with them is ordered after those.
  const Shards& flushed() {
    if (!builder.steps.empty() || !builder.matrix_steps.empty()) shards_.start(take_program(), max_threads);
    return shards_;
  }
  double run() { return shards_.run(take_program(), max_threads); }

  const kernels::ProgramShape shape;
  const std::size_t patterns;
  LazyCherries cherries;
  unsigned max_threads = none;
  ProgramBuilder builder;

 private:
  /// Returns the program so far and starts a new one. It copies, so that the builder's vectors keep their capacity.
  SharedProgram take_program() {
    SharedProgram program(builder);
    builder.matrix_steps.clear();
    builder.steps.clear();
    builder.numbers.clear();
    ++task_number_;
    return program;
  }

  Shards shards_;
  std::uint64_t task_number_ = 1;
  /// For each matrix slot, the number of the last task that computed it.
  std::vector<std::uint64_t> last_task_of_matrix_;
};

Engine::Engine(const Pool& devices, const Sizes& sizes) : state_(std::make_unique<State>(devices, sizes)) {
  set_pattern_weights(std::vector(sizes.patterns, 1.0));
}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

void Engine::limit_threads(unsigned count) { state_->max_threads = count; }

void Engine::set_pattern_weights(std::span<const double> weights) {
  check_size("weights", weights.size(), state_->patterns);
  std::vector<double> padded(weights.begin(), weights.end());
  padded.resize(std::size_t{state_->shape.tiles} * tile_patterns);
  state_->flushed().put(Shards::Area::data, 0, std::as_bytes(std::span(padded)));
}

void Engine::set_tip(Index tip, std::span<const int> states) {
  const kernels::ProgramShape& shape = state_->shape;
  check_within("tip", tip, 0, shape.states <= max_tip_states ? shape.tips : 0);
  check_size("states", states.size(), state_->patterns);
  std::vector<std::byte> codes(std::size_t{shape.tiles} * tile_patterns, static_cast<std::byte>(shape.states));
  std::ranges::transform(states, codes.begin(), [&](int state) {
    return static_cast<std::byte>(std::min(static_cast<unsigned>(state), shape.states));
  });
  state_->cherries.store_all(state_->builder.steps);
  state_->flushed().put(Shards::Area::data, kernels::ProgramShape::tip_offset(tip), codes);
}

void Engine::set_partials(Index node, std::span<const double> values) {
  const kernels::ProgramShape& shape = state_->shape;
  const std::size_t category_size = state_->patterns * shape.states;
  if (values.size() != category_size) check_size("partials", values.size(), shape.categories * category_size);
  RealArray pieces(shape, shape.tiles * shape.partials_size());
  for (std::size_t category = 0; category < shape.categories; ++category) {
    const double* next = &values[category * category_size % values.size()];
    for (std::size_t pattern = 0; pattern < state_->patterns; ++pattern) {
      for (std::size_t state = 0; state < shape.states; ++state)
        pieces.set(state_->index_of(category, pattern, state), *next++);
    }
  }
  state_->cherries.forget(state_->inner(node));
  state_->flushed().put(Shards::Area::state, shape.partials_offset(node - shape.tips), pieces.bytes);
}

std::vector<double> Engine::partials(Index node) {
  const kernels::ProgramShape& shape = state_->shape;
  state_->cherries.store(state_->inner(node), state_->builder.steps);
  const RealArray pieces(
      shape, state_->flushed().get(shape.partials_offset(node - shape.tips), shape.partials_size() * shape.real_bytes));
  std::vector<double> values;
  values.reserve(shape.categories * state_->patterns * shape.states);
  for (std::size_t category = 0; category < shape.categories; ++category) {
    for (std::size_t pattern = 0; pattern < state_->patterns; ++pattern) {
      for (std::size_t state = 0; state < shape.states; ++state)
        values.push_back(pieces.at(state_->index_of(category, pattern, state)));
    }
  }
  return values;
}

void Engine::set_matrix(Index matrix, std::span<const double> values, double missing) {
  const kernels::ProgramShape& shape = state_->shape;
  const std::size_t rows = std::size_t{shape.categories} * shape.states;
  check_size("entries", values.size(), rows * shape.states);
  RealArray entries(shape, shape.matrix_size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t code = 0; code < shape.codes; ++code) {
      entries.set(row * shape.matrix_width() + code, code < shape.states ? values[row * shape.states + code] : missing);
    }
  }
  const Index slot = state_->cherries.assign_slot(state_->matrix(matrix));
  state_->flushed().write_matrix(slot * state_->matrix_bytes(), entries.bytes);
}

std::vector<double> Engine::matrix(Index matrix) {
  const kernels::ProgramShape& shape = state_->shape;
  const Index slot = state_->cherries.slot_of(state_->matrix(matrix));
  const RealArray entries(shape, state_->flushed().read_matrix(slot * state_->matrix_bytes(), state_->matrix_bytes()));
  std::vector<double> values(std::size_t{shape.categories} * shape.states * shape.states);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = entries.at(i / shape.states * shape.matrix_width() + i % shape.states);
  return values;
}

void Engine::update_matrices(const EigenSystem& system, std::span<const double> rates, std::span<const Index> matrices,
                             std::span<const double> lengths) {
  check_size("rates", rates.size(), state_->shape.categories);
  check_size("lengths", lengths.size(), matrices.size());
  for (const Index matrix : matrices) state_->matrix(matrix);
  constexpr std::size_t max_numbers = 1 << 22;
  kernels::MatrixStep step;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    step.destination = state_->cherries.assign_slot(matrices[i]);
    const bool needs_new_task =
        !state_->can_add_matrix(step.destination) || (i == 0 && state_->builder.numbers.size() > max_numbers);
    if (needs_new_task) state_->flushed();
    if (needs_new_task || i == 0) {
      step.eigen_system = state_->builder.add(system, state_->shape.states);
      step.category_rates = state_->builder.add(rates);
    }
    step.length = lengths[i];
    state_->add(step);
  }
}

void Engine::update_partials(const Operation& operation) {
  if (operation.destination == operation.first.node || operation.destination == operation.second.node) {
    throw InvalidArgument(fmt::format("node {} cannot be computed from itself", operation.destination));
  }
  state_->add({Action::combine, state_->inner(operation.destination), state_->branch(operation.first),
               state_->branch(operation.second), state_->scale(operation.scale_write),
               state_->scale(operation.scale_read), state_->scale(operation.cumulative)});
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

std::vector<double> Engine::log_scale_factors(Index scale) {
  const kernels::ProgramShape& shape = state_->shape;
  const RealArray exponents(
      shape, state_->flushed().get(shape.scale_offset(state_->scale(scale)), shape.scale_size() * shape.real_bytes));
  std::vector<double> logarithms(state_->patterns);
  for (std::size_t i = 0; i < logarithms.size(); ++i) logarithms[i] = exponents.exponent_at(i) * std::numbers::ln2;
  return logarithms;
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
    state_->cherries.translate(step, builder.steps);
  }
  builder.steps.push_back({.action = Action::sum_logs});
  return state_->run();
}

std::vector<double> Engine::site_log_likelihoods() {
  const std::vector<std::byte> bytes = state_->flushed().get(0, tile_patterns * sizeof(double));
  std::vector<double> sites(state_->patterns);
  std::memcpy(sites.data(), bytes.data(), std::min(bytes.size(), sites.size() * sizeof(double)));
  return sites;
}

}  // namespace yoke::phylo
