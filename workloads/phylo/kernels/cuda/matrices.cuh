#pragma once

// The GPU kernel for transition matrices. Each block computes one category of one matrix, in double.

#include "kernels/declarations.hpp"
#include "kernels/execution.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::phylo::kernels::gpu {

template <class Real>
__global__ void compute_matrices(const Execution execution) {
  MatrixExponential::Factors* factors = &cuda::shared_memory<MatrixExponential::Factors>();  // one for each state
  const MatrixStep step = execution.matrix_steps[blockIdx.x];
  const unsigned category = blockIdx.y;
  const unsigned states = execution.shape.states;
  const MatrixExponential exponential(execution, step, category);
  for (unsigned k = threadIdx.x; k < states; k += blockDim.x) factors[k] = exponential.factors(k);
  __syncthreads();

  for (unsigned entry = threadIdx.x; entry < states * states; entry += blockDim.x) {
    const unsigned from = entry / states;
    const unsigned to = entry % states;
    double sum = 0;
    for (unsigned k = 0; k < states; ++k) {
      sum += exponential.vectors[from * states + k] *
             (factors[k].own * exponential.inverse[k * states + to] +
              factors[k].other * exponential.inverse[factors[k].conjugate * states + to]);
    }
    matrix_row<Real>(execution, step.destination, category, from)[to] =
        static_cast<Real>(exponential.entry(sum, from == to));
  }
  __syncthreads();
  for (unsigned from = threadIdx.x; from < states; from += blockDim.x) {
    exponential.fill_ambiguous_columns(execution, matrix_row<Real>(execution, step.destination, category, from));
  }
}

}  // namespace yoke::phylo::kernels::gpu
