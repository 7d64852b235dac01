#pragma once

#include "kernels/execution.hpp"

namespace yoke::phylo::kernels {

/// The two functions with which a CPU thread runs the parts of a program, for one precision.
struct CpuBackend {
  /// Computes one transition matrix, for all categories. `work` is scratch memory of `matrix_work_bytes`.
  void (*compute_matrix)(const Execution& execution, const MatrixStep& step, double* work);
  /// Runs all steps on one tile, and adds the tile's contributions to `sums`.
  void (*run_tile)(const Execution& execution, std::size_t tile, std::byte* workspace, ExactSum* sums);
};

constexpr std::size_t matrix_work_stride(std::size_t states) { return (states + 7) / 8 * 8; }
constexpr std::size_t matrix_work_bytes(std::size_t states) {
  return 2 * states * matrix_work_stride(states) * sizeof(double);
}

/// Returns the plain implementation, which defines the correct results and is never optimised.
CpuBackend reference_backend(const ProgramShape& shape);
/// Returns the SIMD implementation for the best instruction set of this machine.
CpuBackend simd_backend(const ProgramShape& shape);

}  // namespace yoke::phylo::kernels
