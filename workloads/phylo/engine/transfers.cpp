// The engine's calls that copy data to and from the devices, and convert it between the caller's layout and the tiles'.

#include <algorithm>
#include <cstring>
#include <numbers>

#include "engine/engine_state.hpp"

namespace yoke::phylo {
namespace {

using kernels::tile_patterns;

/// Returns the bytes of `values` in the precision of the partials.
std::vector<std::byte> bytes_in(const kernels::ProgramShape& shape, std::span<const double> values) {
  std::vector<std::byte> bytes(values.size() * shape.real_bytes);
  if (shape.real_bytes == sizeof(float)) {
    std::copy(values.begin(), values.end(), reinterpret_cast<float*>(bytes.data()));
  } else {
    std::memcpy(bytes.data(), values.data(), bytes.size());
  }
  return bytes;
}

template <class Stored>
std::vector<double> doubles_of(std::span<const std::byte> bytes) {
  const auto* first = reinterpret_cast<const Stored*>(bytes.data());
  const std::span<const Stored> stored(first, bytes.size() / sizeof(Stored));
  return {stored.begin(), stored.end()};
}

std::vector<double> reals_of(const kernels::ProgramShape& shape, std::span<const std::byte> bytes) {
  return shape.real_bytes == sizeof(float) ? doubles_of<float>(bytes) : doubles_of<double>(bytes);
}

/// Calls `visit` with the indices of each value of a buffer of partials: in the caller's layout, and with the buffer's
/// tiles laid end to end.
template <class Visit>
void for_each_partial(const kernels::ProgramShape& shape, std::size_t patterns, Visit visit) {
  std::size_t index = 0;
  for (std::size_t category = 0; category < shape.categories; ++category) {
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
      const std::size_t first = pattern / tile_patterns * shape.partials_size() +
                                category * shape.states * tile_patterns + pattern % tile_patterns;
      for (std::size_t state = 0; state < shape.states; ++state) visit(index++, first + state * tile_patterns);
    }
  }
}

}  // namespace

void Engine::set_pattern_weights(std::span<const double> weights) {
  check_size("weights", weights.size(), state_->sizes.patterns);
  std::vector<double> padded(weights.begin(), weights.end());
  padded.resize(std::size_t{state_->shape.tiles} * tile_patterns);
  state_->flushed().put(Store::Area::data, 0, std::as_bytes(std::span(padded)));
}

void Engine::set_tip(Index tip, std::span<const int> states) {
  const kernels::ProgramShape& shape = state_->shape;
  State::check_within("tip", tip, 0, shape.states <= max_tip_states ? shape.tips : 0);
  check_size("states", states.size(), state_->sizes.patterns);
  std::vector<std::byte> codes(std::size_t{shape.tiles} * tile_patterns, static_cast<std::byte>(shape.states));
  std::ranges::transform(states, codes.begin(), [&](int state) {
    return static_cast<std::byte>(std::min(static_cast<unsigned>(state), shape.states));
  });
  state_->deferred.store_all(state_->builder.steps);
  state_->flushed().put(Store::Area::data, kernels::ProgramShape::tip_offset(tip), codes);
}

void Engine::set_partials(Index node, std::span<const double> values) {
  const kernels::ProgramShape& shape = state_->shape;
  const std::size_t category_size = state_->sizes.patterns * shape.states;
  if (values.size() != category_size) check_size("partials", values.size(), shape.categories * category_size);
  std::vector<double> pieces(shape.tiles * shape.partials_size());
  const bool is_shared = values.size() == category_size;
  for_each_partial(shape, state_->sizes.patterns, [&](std::size_t given, std::size_t stored) {
    pieces[stored] = values[is_shared ? given % category_size : given];
  });
  const Index buffer = state_->deferred.overwrite(state_->inner(node), state_->builder.steps) - shape.tips;
  state_->flushed().put(Store::Area::state, shape.partials_offset(buffer), bytes_in(shape, pieces));
}

std::vector<double> Engine::partials(Index node) {
  const kernels::ProgramShape& shape = state_->shape;
  if (state_->node(node) < shape.tips) {
    state_->add({kernels::Action::combine, state_->spare_node(), {node, state_->identity_matrix()}});
    node = state_->spare_node();
  }
  const Index buffer = state_->deferred.store(node, state_->builder.steps) - shape.tips;
  const std::vector<double> pieces =
      reals_of(shape, state_->flushed().get(shape.partials_offset(buffer), shape.partials_size() * shape.real_bytes));
  std::vector<double> values(shape.categories * state_->sizes.patterns * shape.states);
  for_each_partial(shape, state_->sizes.patterns,
                   [&](std::size_t given, std::size_t stored) { values[given] = pieces[stored]; });
  return values;
}

void Engine::State::write_matrix(Index matrix, std::span<const double> values, double missing) {
  const std::size_t rows = std::size_t{shape.categories} * shape.states;
  check_size("entries", values.size(), rows * shape.states);
  std::vector<double> entries(shape.matrix_size(), missing);
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(&values[row * shape.states], shape.states, &entries[row * shape.matrix_width()]);
  const Index slot = deferred.assign_slot(matrix);
  flushed().write_matrix(slot * shape.matrix_size() * shape.real_bytes, bytes_in(shape, entries));
}

Engine::Index Engine::State::identity_matrix() {
  if (!std::exchange(has_identity_, true)) {
    std::vector<double> values(std::size_t{shape.categories} * shape.states * shape.states);
    for (std::size_t row = 0; row < values.size() / shape.states; ++row)
      values[row * shape.states + row % shape.states] = 1;
    write_matrix(shape.matrices - 1, values, 1);
  }
  return shape.matrices - 1;
}

void Engine::set_matrix(Index matrix, std::span<const double> values, double missing) {
  state_->write_matrix(state_->matrix(matrix), values, missing);
}

std::vector<double> Engine::matrix(Index matrix) {
  const kernels::ProgramShape& shape = state_->shape;
  const std::size_t bytes = shape.matrix_size() * shape.real_bytes;
  const Index slot = state_->deferred.slot_of(state_->matrix(matrix));
  const std::vector<double> entries = reals_of(shape, state_->flushed().read_matrix(slot * bytes, bytes));
  std::vector<double> values(std::size_t{shape.categories} * shape.states * shape.states);
  for (std::size_t row = 0; row < values.size() / shape.states; ++row)
    std::copy_n(&entries[row * shape.matrix_width()], shape.states, &values[row * shape.states]);
  return values;
}

std::vector<double> Engine::log_scale_factors(Index scale) {
  const kernels::ProgramShape& shape = state_->shape;
  std::vector<double> logarithms = doubles_of<kernels::Exponent>(
      state_->flushed().get(shape.scale_offset(state_->scale(scale)), shape.scale_size() * sizeof(kernels::Exponent)));
  logarithms.resize(state_->sizes.patterns);
  for (double& exponent : logarithms) exponent *= std::numbers::ln2;
  return logarithms;
}

std::vector<double> Engine::State::site_values(std::size_t offset) {
  std::vector<double> sites = doubles_of<double>(flushed().get(offset, tile_patterns * sizeof(double)));
  sites.resize(sizes.patterns);
  return sites;
}

std::vector<double> Engine::site_log_likelihoods() { return state_->site_values(0); }

std::vector<double> Engine::site_derivatives() {
  return state_->site_values(kernels::ProgramShape::site_derivatives_offset);
}

}  // namespace yoke::phylo
