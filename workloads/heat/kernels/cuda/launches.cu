// Launches the GPU's kernels: one launch for each time step, and a reduction for the statistics.

#include <algorithm>

#include "kernels/cuda/step.cuh"

namespace yoke::heat::kernels {
namespace {

constexpr unsigned survey_threads = 256;

unsigned blocks_for(std::int64_t count, std::int64_t each, std::int64_t max_blocks = 65535) {
  return static_cast<unsigned>(std::min((count + each - 1) / each, max_blocks));
}

template <class Real>
void advance_on_gpu(cuda::Context& context, const AdvanceArgs<Real>& args) {
  const Scheme& scheme = args.scheme;
  const auto kernel = args.variant() == StencilVariant::eleven  ? step_kernel<Real, StencilVariant::eleven>
                      : args.variant() == StencilVariant::seven ? step_kernel<Real, StencilVariant::seven>
                                                                : step_kernel<Real, StencilVariant::conducting>;
  GpuStep<Real> step{
      scheme,     {}, static_cast<Real>(scheme.time_step), {}, args.buffers[0], args.buffers[1], args.conductivity,
      args.source};
  std::ranges::transform(scheme.weights, step.weights.begin(), [](double weight) { return static_cast<Real>(weight); });
  for (const Planes& planes : args.steps) {
    step.planes = planes;
    const dim3 blocks(blocks_for(scheme.shape.nx - 1, block_columns, INT32_MAX),
                      blocks_for(scheme.shape.ny - 2, block_rows), blocks_for(planes.count(), column_planes));
    cuda::launch(context, {blocks, {block_columns, block_rows}}, kernel, step);
    std::swap(step.now, step.next);
  }
}

__device__ PlaneSurvey merged(const PlaneSurvey& a, const PlaneSurvey& b) {
  return {a.sum + b.sum, min(a.least, b.least), max(a.greatest, b.greatest), max(a.change, b.change)};
}

/// Computes each plane's statistics. A block reduces one plane, and each warp takes whole rows of it.
template <class Real>
__global__ void survey_kernel(PlaneShape shape, const Real* after, const Real* before, PlaneSurvey* planes,
                              std::int64_t count) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  auto& shared = cuda::shared_memory<std::array<PlaneSurvey, survey_threads>>();
  for (std::int64_t z = blockIdx.x; z < count; z += gridDim.x) {
    PlaneSurvey own{0, infinity, -infinity, 0};
    for (std::int64_t y = 1 + threadIdx.x / 32; y < shape.ny - 1; y += survey_threads / 32) {
      for (std::int64_t x = 1 + threadIdx.x % 32; x < shape.nx - 1; x += 32) {
        const std::int64_t index = (z * shape.ny + y) * shape.pitch + x;
        own = merged(own, {after[index], after[index], after[index], std::fabs(after[index] - before[index])});
      }
    }
    shared[threadIdx.x] = own;
    for (unsigned half = survey_threads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) shared[threadIdx.x] = merged(shared[threadIdx.x], shared[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) planes[z] = shared[0];
    __syncthreads();
  }
}

template <class Real>
void survey_on_gpu(cuda::Context& context, const PlaneShape& shape, const Real* after, const Real* before,
                   std::span<PlaneSurvey> planes) {
  cuda::launch(context, {blocks_for(std::ssize(planes), 1), survey_threads, survey_threads * sizeof(PlaneSurvey)},
               survey_kernel<Real>, shape, after, before, planes.data(), std::ssize(planes));
}

}  // namespace

template <class Real>
GpuKernels<Real> gpu_kernels() {
  return {advance_on_gpu<Real>, survey_on_gpu<Real>};
}

template GpuKernels<float> gpu_kernels();
template GpuKernels<double> gpu_kernels();

}  // namespace yoke::heat::kernels
