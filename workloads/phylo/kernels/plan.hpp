#pragma once

// Validates the arguments of the likelihood kernels, which may come from an untrusted client.

#include <optional>
#include <span>

#include "kernels/declarations.hpp"
#include "kernels/execution.hpp"

namespace yoke::phylo::kernels {

/// A program's shape and steps, as a task receives them.
struct Program {
  ProgramShape shape;
  std::span<const MatrixStep> matrix_steps;
  std::span<const Step> steps;
};

// Each of these throws `InvalidArgument` if its check fails.

void check_shape(const ProgramShape& shape);
/// Checks every index and size in a program, and returns a plan with its work, thread limit and result size. `store` is
/// empty for a task that keeps no state.
Plan check_program(const Program& program, Extent numbers, Extent data, std::optional<Extent> store);
void check_strided_range(const StridedRange& range, Extent whole);

/// Checks that `bytes` is aligned to `boundary` bytes, as vector loads require. A slice of a buffer need not be.
void check_alignment(const std::byte* bytes, std::size_t boundary);

}  // namespace yoke::phylo::kernels
