#include "kernels/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::phylo::kernels {
namespace {

// A small program is checked in less time than it takes to build a message, so the failures are kept out of line.

template <class... Values>
[[noreturn, gnu::noinline, gnu::cold]] void refuse(fmt::format_string<Values&...> message, Values... values) {
  throw InvalidArgument(fmt::format(message, values...));
}

void check_range(const char* what, std::size_t value, std::size_t min, std::size_t max) {
  if (value < min || value > max) refuse("{} {} are out of range; there must be {} to {}", value, what, min, max);
}

void check_index(const char* what, std::size_t index, std::size_t count) {
  if (index >= count) refuse("there is no {} {}; there are {}", what, index, count);
}

void check_unless_none(const char* what, std::uint32_t index, std::size_t count) {
  if (index != none) check_index(what, index, count);
}

void check_numbers(std::size_t first, std::size_t count, Extent numbers) {
  if (first + count > numbers.size)
    refuse("{} numbers from {} do not lie within the {} given", count, first, numbers.size);
}

std::size_t buffers_of(const ProgramShape& shape) { return std::size_t{shape.partials} + shape.temporary_partials; }

void check_buffer(const ProgramShape& shape, std::size_t node) {
  check_index("buffer of partials", node - shape.tips, buffers_of(shape));
}

/// Checks a branch, and returns the estimated number of operations that it takes for each value of the partials.
double check_branch(const ProgramShape& shape, Branch branch) {
  check_unless_none("node", branch.node, shape.tips + buffers_of(shape));
  check_unless_none("matrix", branch.matrix, shape.matrices);
  if (branch.node < shape.tips && branch.matrix == none) refuse("tip {} needs a matrix", branch.node);
  constexpr double load_and_store = 4;
  return load_and_store + (branch.node < shape.tips || branch.matrix == none ? 0 : 2.0 * shape.states);
}

/// Checks a step, and returns the estimated number of operations that it takes for each value of the partials.
double check_step(const ProgramShape& shape, const Step& step, Extent numbers) {
  const double operations = check_branch(shape, step.first) + check_branch(shape, step.second);
  for (const std::uint32_t scale : {step.scale_write, step.scale_read, step.cumulative}) {
    check_unless_none("scale buffer", scale, shape.scales);
  }
  if (const std::size_t sums = step.sum_count(shape); sums > 0)
    check_index("sum", step.destination + sums - 1, shape.sums);
  const std::size_t weights = std::size_t{shape.categories} * shape.states;
  switch (step.action) {
    case Action::propagate_down:
      check_buffer(shape, step.first.node);
      check_index("matrix", step.first.matrix, shape.matrices);
      [[fallthrough]];
    case Action::combine:
      check_buffer(shape, step.destination);
      if (step.destination == step.second.node || (step.destination == step.first.node && step.first.matrix != none)) {
        refuse("node {} cannot be computed from itself", step.destination);
      }
      return operations;
    case Action::add_scale:
    case Action::remove_scale: check_index("scale buffer", step.scale_read, shape.scales); [[fallthrough]];
    case Action::clear_scale: check_index("scale buffer", step.destination, shape.scales); return 0;
    case Action::add_term: check_numbers(step.weights, weights, numbers); return operations;
    case Action::sum_logs: return operations;
    case Action::derivative:
      check_numbers(step.weights, weights, numbers);
      check_index("matrix", step.derivative_matrix, shape.matrices);
      return operations + check_branch(shape, {step.second.node, step.derivative_matrix});
    case Action::cross_products:
      check_numbers(step.weights, weights, numbers);
      check_numbers(step.category_factors, shape.categories, numbers);
      check_buffer(shape, step.first.node);
      if (step.first.matrix != none || shape.scaling != Scaling::by_caller)
        refuse("cross products need plain partials that the caller scales");
      return 2 * operations + 4.0 * shape.states;
    case Action::merge_exponents: check_index("scale buffer", step.cumulative, shape.scales); [[fallthrough]];
    case Action::split_exponents:
      check_buffer(shape, step.destination);
      check_buffer(shape, step.second.node);
      if (step.first.node != none) check_buffer(shape, step.first.node);
      return 50 * operations;
  }
  refuse("there is no action {}", static_cast<std::uint32_t>(step.action));
}

}  // namespace

void check_shape(const ProgramShape& shape) {
  if (shape.real_bytes != sizeof(float) && shape.real_bytes != sizeof(double)) {
    throw InvalidArgument(fmt::format("there are no numbers of {} bytes", shape.real_bytes));
  }
  check_index("kind of scaling", static_cast<std::uint32_t>(shape.scaling), 2);
  check_range("states", shape.states, 1, max_states);
  check_range("codes", shape.codes, shape.states + 1, shape.states + UINT8_MAX);
  check_range("rate categories", shape.categories, 1, max_categories);
  check_range("tiles of patterns", shape.tiles, 1, max_count);
  check_range("tips", shape.tips, 0, max_count);
  check_range("buffers of partials", shape.partials, 0, max_count);
  check_range("patterns in the last tile", shape.last_tile_patterns, 1, tile_patterns);
  check_range("temporary buffers", shape.temporary_partials, 0, max_temporary_partials);
  check_range("matrices", shape.matrices, 0, max_count);
  check_range("scale buffers", shape.scales, 0, max_count);
  check_range("sums", shape.sums, 0, max_count);
  check_range("bytes for each tile", shape.tile_state_bytes(), 0,
              std::size_t{1} << 39);  // so the total fits in 63 bits
}

Plan check_program(const Program& program, Extent numbers, Extent data, std::optional<Extent> store) {
  const ProgramShape& shape = program.shape;
  check_shape(shape);
  if (data.size != shape.tiles * shape.tile_data_bytes() || (store && store->size != shape.store_bytes())) {
    throw InvalidArgument(fmt::format("the shape needs {} bytes of data and a store of {}, not {} and {}",
                                      shape.tiles * shape.tile_data_bytes(), shape.store_bytes(), data.size,
                                      store.value_or(Extent{}).size));
  }
  check_numbers(0, std::size_t{shape.codes - shape.states - 1} * shape.states, numbers);
  for (const MatrixStep& step : program.matrix_steps) {
    check_index("matrix", step.destination, shape.matrices);
    check_numbers(step.eigen_system + std::size_t{shape.categories - 1} * step.eigen_stride,
                  eigen_system_size(shape.states), numbers);
    check_range("derivatives", step.derivative, 0, 2);
    check_numbers(step.category_rates, shape.categories, numbers);
  }
  double operations = 0;
  for (const Step& step : program.steps) operations += check_step(shape, step, numbers);

  const double matrix_work =
      static_cast<double>(program.matrix_steps.size() * shape.matrix_size()) * (4.0 * shape.states + 20);
  const double filled_tiles = shape.tiles - 1 + 1.0 * shape.last_tile_patterns / tile_patterns;
  const double work =
      operations * static_cast<double>(shape.partials_size()) * filled_tiles * shape.real_bytes / 4 + matrix_work;
  // This is some tens of microseconds of work. Less would not repay the cost of waking a thread.
  constexpr double work_per_thread = 1e6;
  const double pieces = std::max(1.0 * shape.tiles, matrix_work / work_per_thread);
  const double threads = std::min({work / work_per_thread, pieces, 1.0 * shape.max_workers});
  return {.work = work,
          .max_threads = std::max(static_cast<unsigned>(threads), 1U),
          .result_size =
              2 * std::size_t{shape.sums} + (shape.returns_sites != 0 ? std::size_t{shape.tiles} * tile_patterns : 0)};
}

void check_strided_range(const StridedRange& range, Extent whole) {
  const bool in_words = (range.offset | range.bytes | range.stride) % 8 == 0;
  if (!in_words || range.bytes == 0 || range.bytes > range.stride || range.count == 0 || range.bytes > whole.size ||
      range.offset > whole.size - range.bytes ||
      range.count - 1 > (whole.size - range.bytes - range.offset) / range.stride) {
    throw InvalidArgument(fmt::format("{} times {} bytes, {} apart from {} on, are not whole words within the {} given",
                                      range.count, range.bytes, range.stride, range.offset, whole.size));
  }
}

void check_alignment(const std::byte* bytes, std::size_t boundary) {
  if (reinterpret_cast<std::uintptr_t>(bytes) % boundary != 0) {
    throw InvalidArgument(fmt::format("a buffer must start on a boundary of {} bytes", boundary));
  }
}

}  // namespace yoke::phylo::kernels
