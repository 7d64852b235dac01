// The host side of the GPU kernels: it copies a program to the GPU, and launches the kernels that run it.

#include <algorithm>

#include "kernels/cuda/matrices.cuh"
#include "kernels/cuda/tiles.cuh"
#include "kernels/implementations.hpp"

namespace yoke::phylo::kernels {
namespace gpu {
namespace {

/// More blocks than the largest GPU can run at once.
constexpr unsigned max_blocks = 1024;

unsigned blocks_for(const ProgramShape& shape) {
  return std::max(std::min({shape.tiles, shape.max_workers, max_blocks}), 1U);
}

/// The offset of each part of a task's scratch memory. The matrices come first, unless they are in a resident store.
struct ScratchLayout {
  ScratchLayout(const Program& program, bool resident)
      : workspaces(resident ? 0 : program.shape.matrices_bytes()),
        matrix_steps(workspaces + blocks_for(program.shape) * Execution{program.shape, resident}.workspace_bytes()),
        steps(matrix_steps + program.matrix_steps.size_bytes()),
        end(steps + program.steps.size_bytes()) {}

  std::size_t workspaces;
  std::size_t matrix_steps;
  std::size_t steps;
  std::size_t end;
};

template <class Real>
void launch_program(cuda::Context& context, const Execution& execution, std::byte* workspaces, ExactSum* sums) {
  const ProgramShape& shape = execution.shape;
  const unsigned matrix_threads = std::min((shape.states * shape.states + 31) / 32 * 32, 256U);
  cuda::launch(context,
               {dim3(static_cast<unsigned>(execution.matrix_step_count), shape.categories), matrix_threads,
                shape.states * sizeof(MatrixExponential::Factors)},
               compute_matrices<Real>, execution);
  if (execution.step_count == 0) return;

  // Only long tasks can be cancelled. Polling the stop flag in host memory, and the wait that must follow, would cost a
  // short task more than its work.
  const bool is_long =
      static_cast<double>(execution.step_count * shape.partials_size()) * shape.states * shape.tiles > 1e10;
  const dim3 threads(tile_patterns, std::min(quads_per_category(shape) * shape.categories, max_block_height));
  cuda::launch(context, {blocks_for(shape), threads, sizeof(BlockState<Real>)}, run_tiles<Real>, execution, workspaces,
               sums, is_long ? context.stop_flag() : nullptr);
  if (!is_long) return;
  context.read(execution.steps);
  context.throw_if_cancelled();
}

void run_on_gpu(cuda::Context& context, const ProgramArguments& arguments) {
  Execution execution = arguments.execution();
  const ScratchLayout layout(arguments.program, execution.resident);
  std::byte* scratch = context.scratch().data();
  auto* matrix_steps = reinterpret_cast<MatrixStep*>(scratch + layout.matrix_steps);
  auto* steps = reinterpret_cast<Step*>(scratch + layout.steps);
  context.write(arguments.program.matrix_steps, matrix_steps);
  context.write(arguments.program.steps, steps);
  execution.matrix_steps = matrix_steps;
  execution.steps = steps;
  if (!execution.resident) execution.store = scratch;
  const auto launch = execution.shape.real_bytes == sizeof(float) ? launch_program<float> : launch_program<double>;
  launch(context, execution, scratch + layout.workspaces, reinterpret_cast<ExactSum*>(arguments.result.data()));
}

void copy_on_gpu(cuda::Context& context, const std::byte* from, std::size_t from_stride, std::byte* to,
                 std::size_t to_stride, std::size_t bytes, std::size_t count) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  check_alignment(from, word);
  check_alignment(to, word);
  cuda::launch(context, {static_cast<unsigned>(std::min<std::size_t>(count, max_blocks)), 64}, copy_pieces,
               reinterpret_cast<const std::uint64_t*>(from), from_stride / word, reinterpret_cast<std::uint64_t*>(to),
               to_stride / word, bytes / word, count);
}

}  // namespace
}  // namespace gpu

GpuFunctions gpu_functions() {
  return {[](const Program& program, bool resident) { return gpu::ScratchLayout(program, resident).end; },
          gpu::run_on_gpu, gpu::copy_on_gpu};
}

}  // namespace yoke::phylo::kernels
