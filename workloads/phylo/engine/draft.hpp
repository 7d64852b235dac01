#pragma once

#include <span>
#include <vector>

#include "kernels/declarations.hpp"
#include "yoke/phylo/engine.hpp"

namespace yoke::phylo {

/// A program in the making. Each `add` returns the place of what it has added among the numbers.
struct Draft {
  std::uint32_t add(std::span<const double> values);
  /// Throws `InvalidArgument` unless it is whole for so many states.
  std::uint32_t add(const EigenSystem& system, std::size_t states);

  std::vector<kernels::MatrixStep> matrix_steps;
  std::vector<kernels::Step> steps;
  std::vector<double> numbers;
};

/// A finished program. Copies share its memory.
struct SentProgram {
  explicit SentProgram(Draft draft)
      : matrix_steps(std::move(draft.matrix_steps)), steps(std::move(draft.steps)), numbers(std::move(draft.numbers)) {}

  HostData<kernels::MatrixStep> matrix_steps;
  HostData<kernels::Step> steps;
  In<double> numbers;
};

/// Throws `InvalidArgument`, as in "there are 3 rates, and must be 4".
void check_size(std::string_view what, std::size_t size, std::size_t needed);

constexpr std::size_t tiles_for(std::size_t patterns) {
  return (patterns + kernels::tile_patterns - 1) / kernels::tile_patterns;
}

}  // namespace yoke::phylo
