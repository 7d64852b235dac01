#pragma once

// The interface between the kernels' registration and their CPU and GPU implementations.

#include "kernels/backend.hpp"
#include "kernels/plan.hpp"
#include "yoke/registry.hpp"

namespace yoke::phylo::kernels {

/// The arguments of a running `update` or `score` task. Only `update` has a `store`.
struct ProgramArguments {
  /// Checks the alignment of the buffers, and returns pointers to them for a back end.
  Execution execution() const;

  Program program;
  std::span<const double> numbers;
  std::span<const std::byte> data;
  std::optional<std::span<std::byte>> store;
  std::span<double> result;
};

/// The entry points of the CUDA implementation. All are null in a build without CUDA.
struct GpuFunctions {
  std::size_t (*scratch_bytes)(const Program& program, bool resident) = nullptr;
  void (*run)(cuda::Context& context, const ProgramArguments& arguments) = nullptr;
  /// Copies `count` pieces of `bytes` bytes each. The source and the destination have their own strides.
  void (*copy)(cuda::Context& context, const std::byte* from, std::size_t from_stride, std::byte* to,
               std::size_t to_stride, std::size_t bytes, std::size_t count) = nullptr;
};
GpuFunctions gpu_functions();

/// Registers the kernels with a given CPU back end, so that tests can choose the reference.
void register_kernels(Registry& registry, CpuBackend (*backend)(const ProgramShape&));

}  // namespace yoke::phylo::kernels
