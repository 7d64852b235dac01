#include "kernels/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::phylo::kernels {
namespace {

void check_range(std::string_view what, std::size_t value, std::size_t min, std::size_t max) {
  if (value < min || value > max) {
    throw InvalidArgument(fmt::format("{} {} are out of range; there must be {} to {}", value, what, min, max));
  }
}

void check_index(std::string_view what, std::size_t index, std::size_t count) {
  if (index >= count) throw InvalidArgument(fmt::format("there is no {} {}; there are {}", what, index, count));
}

void check_unless_none(std::string_view what, std::uint32_t index, std::size_t count) {
  if (index != none) check_index(what, index, count);
}

void check_numbers(std::size_t first, std::size_t count, Extent numbers) {
  if (first + count > numbers.size) {
    throw InvalidArgument(fmt::format("{} numbers from {} do not lie within the {} given", count, first, numbers.size));
  }
}

std::size_t buffers_of(const ProgramShape& shape) { return std::size_t{shape.partials} + shape.temporary_partials; }

/// Checks a branch, and returns the estimated number of operations that it takes for each value of the partials.
double check_branch(const ProgramShape& shape, Branch branch) {
  check_unless_none("node", branch.node, shape.tips + buffers_of(shape));
  check_unless_none("matrix", branch.matrix, shape.matrices);
  if (branch.node < shape.tips && branch.matrix == none) {
    throw InvalidArgument(fmt::format("tip {} needs a matrix", branch.node));
  }
  constexpr double load_and_store = 4;
  return load_and_store + (branch.node < shape.tips || branch.matrix == none ? 0 : 2.0 * shape.states);
}

/// Checks a step, and returns the estimated number of operations that it takes for each value of the partials.
double check_step(const ProgramShape& shape, const Step& step, Extent numbers) {
  const double operations = check_branch(shape, step.first) + check_branch(shape, step.second);
  for (const std::uint32_t scale : {step.scale_write, step.scale_read, step.cumulative}) {
    check_unless_none("scale buffer", scale, shape.scales);
  }
  switch (step.action) {
    case Action::combine:
      check_index("buffer of partials", std::size_t{step.destination} - shape.tips, buffers_of(shape));
      if (step.destination == step.second.node || (step.destination == step.first.node && step.first.matrix != none)) {
        throw InvalidArgument(fmt::format("node {} cannot be computed from itself", step.destination));
      }
      return operations;
    case Action::add_scale:
    case Action::remove_scale: check_index("scale buffer", step.scale_read, shape.scales); [[fallthrough]];
    case Action::clear_scale: check_index("scale buffer", step.destination, shape.scales); return 0;
    case Action::add_term:
      check_numbers(step.weights, std::size_t{shape.categories} * shape.states, numbers);
      return operations;
    case Action::sum_logs: check_index("sum", step.destination, shape.sums); return operations;
    case Action::derivative:
      check_numbers(step.weights, std::size_t{shape.categories} * shape.states, numbers);
      check_index("sum", step.destination, shape.sums);
      check_index("matrix", step.derivative_matrix, shape.matrices);
      return 2 * operations;
    case Action::merge_exponents: check_index("scale buffer", step.cumulative, shape.scales); [[fallthrough]];
    case Action::split_exponents:
      for (const std::size_t node :
           {step.destination, step.second.node, step.first.node == none ? step.destination : step.first.node}) {
        check_index("buffer of partials", node - shape.tips, buffers_of(shape));
      }
      return 50 * operations;
  }
  throw InvalidArgument(fmt::format("there is no action {}", static_cast<std::uint32_t>(step.action)));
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
  check_range("passing buffers", shape.temporary_partials, 0, 2);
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
    check_numbers(step.category_rates, shape.categories, numbers);
  }
  double operations = 0;
  for (const Step& step : program.steps) operations += check_step(shape, step, numbers);

  const double work =
      operations * static_cast<double>(shape.partials_size()) * shape.tiles * shape.real_bytes / 4 +
      static_cast<double>(program.matrix_steps.size() * shape.matrix_size()) * (4.0 * shape.states + 200);
  // This is some tens of microseconds of work. Less would not repay the cost of waking a thread.
  constexpr double work_per_thread = 1e6;
  const double threads = std::min({work / work_per_thread, 1.0 * shape.tiles, 1.0 * shape.max_workers});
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
