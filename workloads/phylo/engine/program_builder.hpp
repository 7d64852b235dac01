#pragma once

#include <span>
#include <vector>

#include "kernels/declarations.hpp"
#include "yoke/phylo/engine.hpp"

namespace yoke::phylo {

/// Collects the steps and numbers of a program (see kernels/program.hpp). Each `add` appends to `numbers`, and returns
/// the offset at which the new values begin.
struct ProgramBuilder {
  std::uint32_t add(std::span<const double> values);
  /// Uses the layout of `MatrixStep::eigen_system`. The arrays must pass `check_sizes`.
  std::uint32_t add(const EigenSystem& system, std::size_t states);
  /// Uses the layout of `Step::weights`. A second call right after the first adds further categories to the table.
  std::uint32_t add_weights(std::span<const double> category_weights, std::span<const double> frequencies);

  std::vector<kernels::MatrixStep> matrix_steps;
  std::vector<kernels::Step> steps;
  std::vector<double> numbers;
};

/// A finished program, as arguments for a task. Copies share its memory, so several tasks can use it cheaply.
struct SharedProgram {
  explicit SharedProgram(ProgramBuilder builder)
      : matrix_steps(std::move(builder.matrix_steps)),
        steps(std::move(builder.steps)),
        numbers(std::move(builder.numbers)) {}

  HostData<kernels::MatrixStep> matrix_steps;
  HostData<kernels::Step> steps;
  In<double> numbers;
};

[[noreturn]] void refuse_size(std::string_view what, std::size_t size, std::size_t needed);
/// Throws `InvalidArgument` unless `size` equals `needed`. The message reads like "there are 3 rates, and must be 4".
inline void check_size(std::string_view what, std::size_t size, std::size_t needed) {
  if (size != needed) refuse_size(what, size, needed);
}
void check_sizes(const EigenSystem& system, std::size_t states);

constexpr std::uint32_t patterns_in_last_tile(std::size_t patterns) {
  return (patterns + kernels::tile_patterns - 1) % kernels::tile_patterns + 1;
}

constexpr std::size_t tiles_for(std::size_t patterns) {
  return (patterns + kernels::tile_patterns - 1) / kernels::tile_patterns;
}

}  // namespace yoke::phylo
