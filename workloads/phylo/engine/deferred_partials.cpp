#include "engine/deferred_partials.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/declarations.hpp"

namespace yoke::phylo {
namespace {

using kernels::Action;
using kernels::none;

// These two are measured in steps of pruning.
constexpr std::uint32_t cost_of_loading = 2;
constexpr std::uint32_t min_cost_to_store = 3;

/// This bounds the depth of recursion.
constexpr std::uint32_t max_depth = 200;

std::uint32_t pop(std::vector<std::uint32_t>& stack) {
  const std::uint32_t top = stack.back();
  stack.pop_back();
  return top;
}

/// Returns a stack of the numbers from `first` to `end - 1`, with `first` on top.
std::vector<std::uint32_t> stack_of(std::uint32_t first, std::uint32_t end) {
  std::vector<std::uint32_t> stack(end - first);
  std::iota(stack.rbegin(), stack.rend(), first);
  return stack;
}

bool gains_from_deferring(const kernels::ProgramShape& shape) {
  // Smaller partials stay in the cache anyway, and with few tiles the bookkeeping costs as much as a step.
  return shape.states == 4 && shape.tiles >= 4 && shape.store_bytes() >= std::size_t{8} << 20 &&
         shape.matrices + std::size_t{4} * shape.partials < kernels::max_count;
}

}  // namespace

DeferredPartials::DeferredPartials(const kernels::ProgramShape& shape) : shape_(shape) {
  if (!gains_from_deferring(shape)) return;
  shape_.temporary_partials = kernels::max_temporary_partials;
  // There is a buffer for each value, so any can be stored. The extra values are those that only steps refer to.
  shape_.partials += shape.partials / 8 + 8;
  shape_.matrices += 2 * shape_.partials;
  // The first value is the zeros with which all nodes start, and is never released.
  values_.resize(shape_.partials);
  values_[0] = {.stored = shape.tips, .references = shape.partials + 1};
  values_of_nodes_.assign(shape.partials, shape.tips);
  free_values_ = free_buffers_ = stack_of(shape.tips + 1, shape.tips + shape_.partials);

  matrix_slots_.resize(shape.matrices);
  std::iota(matrix_slots_.begin(), matrix_slots_.end(), 0);
  matrix_references_.assign(shape_.matrices, 1);
  free_matrix_slots_ = stack_of(shape.matrices, shape_.matrices);
  scale_readers_.resize(shape.scales);
}

std::uint32_t DeferredPartials::move_matrix(std::uint32_t matrix) {
  std::uint32_t& slot = matrix_slots_[matrix];
  if (matrix_references_[slot] == 1) return slot;
  --matrix_references_[slot];
  slot = pop(free_matrix_slots_);
  matrix_references_[slot] = 1;
  return slot;
}

void DeferredPartials::rewrite(kernels::Step step, Steps& steps) {
  const bool writes_partials = step.action == Action::combine || step.action == Action::propagate_down;
  const bool changes_scale =
      step.action == Action::clear_scale || step.action == Action::add_scale || step.action == Action::remove_scale;
  const auto is_read = [this](std::uint32_t scale) { return scale != none && scale_readers_[scale] > 0; };
  if ((writes_partials && free_values_.empty()) || (changes_scale && is_read(step.destination)) ||
      (step.scale_write != none && (is_read(step.scale_write) || is_read(step.cumulative)))) {
    store_all(steps);
  }
  for (std::uint32_t* node : {&step.first.node, &step.second.node}) {
    if (is_inner(*node)) *node = values_of_nodes_[*node - shape_.tips];
  }
  for (std::uint32_t* matrix : {&step.first.matrix, &step.second.matrix, &step.derivative_matrix}) {
    if (*matrix != none) *matrix = matrix_slots_[*matrix];
  }
  const bool keeps_factors = step.scale_write != none && step.scale_write + 1 < shape_.scales;
  if (writes_partials && !keeps_factors) return hold_back(step, steps);
  evaluate_inputs(step, steps);
  free_temporaries(step);
  if (writes_partials) {
    const std::uint32_t node = std::exchange(step.destination, pop(free_buffers_));
    bind(node, {.stored = step.destination});
  }
  steps.push_back(step);
}

const DeferredPartials::Value& DeferredPartials::unstored(std::uint32_t node) {
  static constexpr Value empty;
  return is_inner(node) && value(node).stored == none ? value(node) : empty;
}

void DeferredPartials::hold_back(kernels::Step step, Steps& steps) {
  const Value& first = unstored(step.first.node);
  const Value& second = unstored(step.second.node);
  const Value held{.step = step,
                   .depth = std::max(first.depth, second.depth) + 1,
                   .temporaries = std::max({first.temporaries, second.temporaries,
                                            std::min(first.temporaries, second.temporaries) + 1, 3U})};
  for (const kernels::Branch& input : {step.first, step.second}) {
    if (is_inner(input.node)) ++value(input.node).references;
    if (input.matrix != none) ++matrix_references_[input.matrix];
  }
  if (step.scale_read != none) ++scale_readers_[step.scale_read];
  ++unstored_count_;
  bind(step.destination, held);
  if (held.depth >= max_depth || held.temporaries + 1 >= shape_.temporary_partials) store(step.destination, steps);
}

// NOLINTBEGIN(misc-no-recursion): max_depth bounds it

std::uint32_t DeferredPartials::evaluate(std::uint32_t node, bool must_store, Steps& steps) {
  if (!is_inner(node)) return node;
  Value& own = value(node);
  if (own.stored != none) return own.stored;
  kernels::Step step = own.step;
  evaluate_inputs(step, steps);
  const auto cost_of = [this](std::uint32_t input) {
    return !is_inner(input) ? 0 : value(input).stored != none ? cost_of_loading : value(input).cost;
  };
  // The caller's buffer and one step refer to a value that is needed once.
  const bool is_reused = own.cost > 0 || own.references > 2;
  own.cost = std::min(1 + cost_of(own.step.first.node) + cost_of(own.step.second.node), min_cost_to_store);
  if (must_store || (is_reused && own.cost == min_cost_to_store)) {
    own.stored = pop(free_buffers_);
    release_inputs(own.step);
  }
  step.destination = own.stored != none ? own.stored : take_temporary();
  free_temporaries(step);
  steps.push_back(step);
  return step.destination;
}

void DeferredPartials::evaluate_inputs(kernels::Step& step, Steps& steps) {
  std::uint32_t* earlier = &step.first.node;
  std::uint32_t* later = &step.second.node;
  if (unstored(*earlier).temporaries < unstored(*later).temporaries) std::swap(earlier, later);
  *earlier = evaluate(*earlier, false, steps);
  *later = evaluate(*later, false, steps);
}

void DeferredPartials::release(std::uint32_t node) {
  if (!is_inner(node) || --value(node).references > 0) return;
  free_values_.push_back(node);
  value(node).stored == none ? release_inputs(value(node).step) : free_buffers_.push_back(value(node).stored);
}

void DeferredPartials::release_inputs(const kernels::Step& step) {
  for (const kernels::Branch& input : {step.first, step.second}) {
    release(input.node);
    if (input.matrix != none && --matrix_references_[input.matrix] == 0) free_matrix_slots_.push_back(input.matrix);
  }
  if (step.scale_read != none) --scale_readers_[step.scale_read];
  --unstored_count_;
}

// NOLINTEND(misc-no-recursion)

std::uint32_t DeferredPartials::take_temporary() {
  const int index = std::countr_one(temporaries_in_use_);
  temporaries_in_use_ |= 1U << index;
  return shape_.tips + shape_.partials + index;
}

void DeferredPartials::free_temporaries(const kernels::Step& step) {
  for (const std::uint32_t node : {step.first.node, step.second.node}) {
    const std::uint32_t index = node - shape_.tips - shape_.partials;
    if (index < shape_.temporary_partials) temporaries_in_use_ &= ~(1U << index);
  }
}

void DeferredPartials::bind(std::uint32_t node, const Value& contents) {
  const std::uint32_t made = pop(free_values_);
  value(made) = contents;
  value(made).serial_number = ++values_made_;
  release(std::exchange(values_of_nodes_[node - shape_.tips], made));
}

std::uint32_t DeferredPartials::store(std::uint32_t node, Steps& steps) {
  return is_active() ? evaluate(values_of_nodes_[node - shape_.tips], true, steps) : node;
}

void DeferredPartials::sort_by_age(Steps& steps) {
  if (!is_active()) return;
  std::ranges::stable_sort(steps, {}, [this](const kernels::Step& step) {
    return value(values_of_nodes_[step.first.node - shape_.tips]).serial_number;
  });
}

void DeferredPartials::store_all(Steps& steps) {
  for (std::uint32_t node = shape_.tips; unstored_count_ > 0; ++node) store(node, steps);
}

std::uint32_t DeferredPartials::overwrite(std::uint32_t node, Steps& steps) {
  if (!is_active()) return node;
  if (free_values_.empty()) store_all(steps);
  const std::uint32_t buffer = pop(free_buffers_);
  bind(node, {.stored = buffer});
  return buffer;
}

}  // namespace yoke::phylo
