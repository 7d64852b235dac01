// Launches the GPU's kernels: the time steps, and a reduction for the statistics.

#include <algorithm>
#include <bit>

#include "kernels/cuda/step.cuh"

namespace yoke::heat::kernels {
namespace {

constexpr unsigned survey_threads = 256;

std::int64_t parts_of(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }

/// The solver pads its rows, but a task may come from any client.
template <class Real>
void check_alignment(const AdvanceArgs<Real>& args) {
  std::uintptr_t offsets = args.scheme.shape.pitch * sizeof(Real);
  for (const Real* data :
       std::array<const Real*, 4>{args.buffers[0].data, args.buffers[1].data, args.conductivity.data, args.source.data})
    offsets |= reinterpret_cast<std::uintptr_t>(data);
  if (offsets % vector_bytes != 0) throw InvalidArgument("on a GPU, each row must begin on a boundary of 16 bytes");
}

/// Divides the planes into tiles, and returns the block's threads. A small grid gets thinner tiles, to fill the GPU.
template <class Real>
dim3 choose_tiles(GpuSteps<Real>& steps, std::int64_t planes, std::int64_t wanted_tiles) {
  const PlaneShape& shape = steps.scheme.shape;
  const std::int64_t vectors = parts_of(shape.nx - 1, Cells<Real>::count);
  const auto threads_x = static_cast<unsigned>(std::bit_ceil(std::min<std::size_t>(vectors, 32)));
  const std::int64_t along_x = parts_of(vectors, threads_x);
  const std::int64_t along_y = parts_of(shape.ny - 2, step_threads / threads_x);
  const std::int64_t thickness = std::clamp<std::int64_t>(along_x * along_y * planes / wanted_tiles, 4, 32);
  if (std::max(shape.nx, along_x * along_y * parts_of(planes, thickness)) > INT32_MAX)
    throw InvalidArgument("the grid is too large for one GPU");
  steps.tiles_along_x = static_cast<unsigned>(along_x);
  steps.tiles_along_y = static_cast<unsigned>(along_y);
  steps.tiles_along_z = static_cast<unsigned>(parts_of(planes, thickness));
  steps.tile_planes = static_cast<unsigned>(thickness);
  return {threads_x, step_threads / threads_x};
}

template <class Real>
void advance_on_gpu(cuda::Context& context, const AdvanceArgs<Real>& args) {
  check_alignment(args);
  const Scheme& scheme = args.scheme;
  const auto kernel = args.variant() == StencilVariant::eleven  ? step_kernel<Real, StencilVariant::eleven>
                      : args.variant() == StencilVariant::seven ? step_kernel<Real, StencilVariant::seven>
                                                                : step_kernel<Real, StencilVariant::conducting>;
  GpuSteps<Real> steps{scheme, {}, static_cast<Real>(scheme.time_step), args.buffers, args.conductivity, args.source};
  std::ranges::transform(scheme.weights, steps.weights.begin(),
                         [](double weight) { return static_cast<Real>(weight); });
  steps.counters = reinterpret_cast<cuda::PhaseCounters*>(context.scratch().data());
  const std::int64_t resident_blocks = std::int64_t{4} * context.multiprocessors();
  const std::int64_t planes = std::ranges::max(args.steps, {}, &Planes::count).count();
  const dim3 threads = choose_tiles(steps, planes, 4 * resident_blocks);
  const std::int64_t tiles = std::int64_t{steps.tiles_along_x} * steps.tiles_along_y * steps.tiles_along_z;

  // A launch has at most about a billion cells, so that other tasks soon get their turn.
  const auto at_once =
      std::clamp<std::size_t>((std::int64_t{1} << 30) / (planes * scheme.shape.plane_elements()), 1, max_launch_steps);
  for (std::span<const Planes> rest = args.steps; !rest.empty(); rest = rest.subspan(steps.step_count)) {
    steps.step_count = static_cast<unsigned>(std::min(at_once, rest.size()));
    std::ranges::copy(rest.first(steps.step_count), steps.steps.begin());
    context.zero(steps.counters, 1);
    cuda::launch(context, {static_cast<unsigned>(std::min(tiles, resident_blocks)), threads, sizeof(unsigned)}, kernel,
                 steps);
    if (steps.step_count % 2 == 1) std::swap(steps.buffers[0], steps.buffers[1]);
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
  cuda::launch(context,
               {static_cast<unsigned>(std::min<std::size_t>(planes.size(), 65535)), survey_threads,
                survey_threads * sizeof(PlaneSurvey)},
               survey_kernel<Real>, shape, after, before, planes.data(), std::ssize(planes));
}

}  // namespace

template <class Real>
GpuKernels<Real> gpu_kernels() {
  return {advance_on_gpu<Real>, survey_on_gpu<Real>, sizeof(cuda::PhaseCounters)};
}

template GpuKernels<float> gpu_kernels();
template GpuKernels<double> gpu_kernels();

}  // namespace yoke::heat::kernels
