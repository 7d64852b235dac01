#pragma once

// The GPU kernel for a program's steps. Each block takes a tile through all steps, so a whole traversal is one launch.
// threadIdx.x selects the pattern, which makes every access to partials coalesced, and every access to a matrix a
// broadcast. The categories and states are divided over threadIdx.y.

#include <array>
#include <new>

#include "kernels/pattern.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::phylo::kernels::gpu {

/// A thread computes a "quad" of this many states of one category at once, so that it loads each of the child's
/// partials once for all of them.
inline constexpr unsigned quad_states = 4;
inline constexpr unsigned max_block_height = 8;

constexpr unsigned quads_per_category(const ProgramShape& shape) {
  return (shape.states + quad_states - 1) / quad_states;
}

template <class Real>
struct alignas(16) Quad : std::array<Real, quad_states> {};

/// Does what `Pattern::propagate` does, for the quad that begins at `first_state`. If the quad extends past the last
/// state, its extra entries repeat that state.
template <class Real>
__device__ Quad<Real> propagate(const TileView<Real>& tile, const Pattern<Real>& pattern, Branch branch,
                                unsigned category, unsigned first_state) {
  const unsigned states = tile.shape.states;
  Quad<Real> sums{};
  if (branch.node == none || branch.matrix == none || tile.is_tip(branch.node)) {
#pragma unroll
    for (unsigned i = 0; i < quad_states; ++i)
      sums[i] = pattern.propagate(branch, category, min(first_state + i, states - 1));
    return sums;
  }
  const Real* matrix = tile.matrix(branch.matrix, category);
  const Real* values = tile.partials(branch.node) + pattern.index_of(category, 0);
  for (unsigned first_child = 0; first_child < states; first_child += quad_states) {
    Quad<Real> children;
#pragma unroll
    for (unsigned j = 0; j < quad_states; ++j) {
      children[j] = values[std::size_t{min(first_child + j, states - 1)} * tile_patterns];
    }
#pragma unroll
    for (unsigned i = 0; i < quad_states; ++i) {
      const Real* row = matrix + min(first_state + i, states - 1) * tile.shape.matrix_width();
      const Quad<Real> entries = *reinterpret_cast<const Quad<Real>*>(row + first_child);
#pragma unroll
      for (unsigned j = 0; j < quad_states; ++j) {
        if (first_child + j < states) sums[i] += entries[j] * children[j];
      }
    }
  }
  return sums;
}

/// Sets `product` to the product of two branches. All threads of the block must call it.
template <class Real>
__device__ void multiply(const TileView<Real>& tile, const Pattern<Real>& pattern, Branch first, Branch second,
                         Real* product) {
  const unsigned per_category = quads_per_category(tile.shape);
  for (unsigned quad = threadIdx.y; quad < per_category * tile.shape.categories; quad += blockDim.y) {
    const unsigned category = quad / per_category;
    const unsigned first_state = quad % per_category * quad_states;
    const Quad<Real> left = propagate(tile, pattern, first, category, first_state);
    const Quad<Real> right = propagate(tile, pattern, second, category, first_state);
#pragma unroll
    for (unsigned i = 0; i < quad_states; ++i) {
      if (first_state + i < tile.shape.states)
        product[pattern.index_of(category, first_state + i)] = left[i] * right[i];
    }
  }
  __syncthreads();
}

/// Adds every pattern's `value` to `total`. The two warps of one threadIdx.y call it, and each sums its own values in a
/// fixed order.
__device__ inline void add_to_sum(double value, ExactSum& total) {
  for (unsigned distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  if (threadIdx.x % 32 != 0) return;
  const ExactSum part = ExactSum::of(value);
  atomicAdd(&total.coarse, part.coarse);
  atomicAdd(&total.fine, part.fine);
}

/// Does `Action::propagate_down`, apart from its rescaling. All threads of the block must call it.
template <class Real>
__device__ void propagate_down(const TileView<Real>& tile, const Pattern<Real>& pattern, const Step& step) {
  multiply(tile, pattern, {step.first.node}, step.second, tile.work_partials);
  const unsigned states = tile.shape.states;
  for (unsigned row = threadIdx.y; row < tile.shape.categories * states; row += blockDim.y) {
    tile.partials(step.destination)[pattern.index_of(row / states, row % states)] =
        pattern.propagate_down(step.first, row / states, row % states);
  }
  __syncthreads();
}

/// Does the rest of a step for derivatives, once `work_partials` holds the product of its branches. All threads of the
/// block must call it.
template <class Real>
__device__ void add_derivatives(const TileView<Real>& tile, const Pattern<Real>& pattern, const Step& step,
                                ExactSum* sums) {
  const bool is_leader = threadIdx.y == 0;
  const bool crosses = step.action == Action::cross_products;
  if (is_leader) pattern.sum_rows(step, tile.row_scratch);
  __syncthreads();
  multiply(tile, pattern, crosses ? Branch{} : step.first,
           crosses ? step.second : Branch{step.second.node, step.derivative_matrix}, tile.work_partials);
  if (crosses) {
    const unsigned states = tile.shape.states;
    for (unsigned i = threadIdx.y; i < states * states; i += blockDim.y)
      add_to_sum(pattern.cross_product(step, i / states, i % states), sums[i]);
  } else if (is_leader) {
    pattern.sum_rows(step, tile.row_slopes);
    const double derivative = pattern.derivative();
    add_to_sum(pattern.weighted(derivative), sums[0]);
    add_to_sum(pattern.weighted(derivative * derivative), sums[1]);
  }
}

/// Runs one step on the block's tile. All threads of the block must call it.
template <class Real>
__device__ void run_step(const TileView<Real>& tile, Pattern<Real>& pattern, const Step& step, ExactSum* sums) {
  const bool is_leader = threadIdx.y == 0;
  const bool combines = step.action == Action::combine;
  if (combines || step.action == Action::add_term || step.action == Action::derivative ||
      step.action == Action::cross_products) {
    multiply(tile, pattern, step.first, step.second, combines ? tile.partials(step.destination) : tile.work_partials);
  }
  switch (step.action) {
    case Action::propagate_down: propagate_down(tile, pattern, step); [[fallthrough]];
    case Action::combine:
      if (step.scale_write == none && step.scale_read == none) return;
      for (unsigned row = threadIdx.y; row < tile.shape.scale_rows(); row += blockDim.y) pattern.rescale(step, row);
      break;
    case Action::add_term:
      if (is_leader) pattern.add_term(step);
      break;
    case Action::sum_logs:
      if (is_leader) add_to_sum(pattern.sum_logs(), sums[step.destination]);
      break;
    case Action::derivative:
    case Action::cross_products: add_derivatives(tile, pattern, step, sums + step.destination); break;
    default:
      for (unsigned row = threadIdx.y; row < tile.shape.scale_rows(); row += blockDim.y)
        pattern.change_scale(step, row);
  }
  __syncthreads();
}

/// The values that are the same for a whole block. They are in shared memory, because a copy in each thread would take
/// registers that the sums need.
template <class Real>
struct BlockState {
  TileView<Real> tile;
  unsigned stop_requested;
};

/// Runs the program's steps on all tiles. If `stop_flag` is raised, it returns early and leaves the sums incomplete.
template <class Real>
__global__ void __launch_bounds__(tile_patterns* max_block_height, 1)
    run_tiles(const Execution execution, std::byte* workspaces, ExactSum* sums, cuda::StopFlag stop_flag) {
  auto& shared = cuda::shared_memory<BlockState<Real>>();
  for (std::size_t index = blockIdx.x; index < execution.shape.tiles; index += gridDim.x) {
    if (threadIdx.x == 0 && threadIdx.y == 0) {
      new (&shared.tile) TileView<Real>(execution, index, workspaces + blockIdx.x * execution.workspace_bytes());
      shared.stop_requested = stop_flag ? *stop_flag : 0;
    }
    __syncthreads();
    if (shared.stop_requested != 0) return;
    Pattern<Real> pattern(shared.tile, threadIdx.x);
    for (std::size_t step = 0; step < execution.step_count; ++step)
      run_step(shared.tile, pattern, execution.steps[step], sums);
    __syncthreads();
  }
}

/// Copies `count` pieces between strided arrays. The strides and `size` are in 64-bit words.
__global__ void copy_pieces(const std::uint64_t* from, std::size_t from_stride, std::uint64_t* to,
                            std::size_t to_stride, std::size_t size, std::size_t count) {
  for (std::size_t piece = blockIdx.x; piece < count; piece += gridDim.x) {
    for (std::size_t i = threadIdx.x; i < size; i += blockDim.x)
      to[piece * to_stride + i] = from[piece * from_stride + i];
  }
}

}  // namespace yoke::phylo::kernels::gpu
