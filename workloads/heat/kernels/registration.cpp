#include "kernels/registration.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/backends.hpp"
#include "kernels/plan.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat {
namespace kernels {
namespace {

/// Adapts a back end's function to the argument list of the `advance` kernel.
template <class Real, class Runner>
auto with_advance_args(void (*run)(Runner&, const AdvanceArgs<Real>&)) {
  return [run](Runner& runner, std::span<const Scheme> scheme, std::span<const Planes> steps, std::span<Real> first,
               std::span<Real> second, std::span<const Real> conductivity, std::span<const Real> source) {
    const AccessedPlanes accessed(scheme[0], steps);
    const auto slab = [&]<class T>(std::span<T> elements, const Planes& planes) {
      return SlabView<T>{elements.empty() ? nullptr : elements.data(), planes.begin, scheme[0].shape.plane_elements()};
    };
    run(runner, {scheme[0],
                 steps,
                 {slab(first, accessed.buffers[0]), slab(second, accessed.buffers[1])},
                 slab(conductivity, accessed.conductivity),
                 slab(source, accessed.source)});
  };
}

/// Computes one plane's statistics. The order of the additions is fixed at compile time, so the result does not depend
/// on how the grid is split.
template <class Real>
PlaneSurvey survey_plane(const PlaneShape& shape, const Real* after, const Real* before) {
  double sum = 0;
  Real least = std::numeric_limits<Real>::infinity();
  Real greatest = -least;
  Real change = 0;
  for (std::int64_t y = 1; y < shape.ny - 1; ++y) {
    double row_sum = 0;
#pragma omp simd reduction(+ : row_sum) reduction(min : least) reduction(max : greatest, change)
    for (std::int64_t index = y * shape.pitch + 1; index < y * shape.pitch + shape.nx - 1; ++index) {
      const Real value = after[index];
      const Real difference = std::fabs(value - before[index]);
      row_sum += value;
      least = value < least ? value : least;
      greatest = value > greatest ? value : greatest;
      change = difference > change ? difference : change;
    }
    sum += row_sum;
  }
  return {sum, least, greatest, change};
}

template <class Real>
void survey_on_cpu(Team& team, PlaneShape shape, std::span<const Real> after, std::span<const Real> before,
                   Result<PlaneSurvey> result) {
  team.parallel_for(result.elements().size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t plane = begin; plane < end; ++plane) {
      const std::size_t first = plane * shape.plane_elements();
      result.elements()[plane] = survey_plane(shape, &after[first], &before[first]);
    }
  });
}

template <class Real>
void register_precision(Registry& registry, CpuKernels choice) {
  const auto on_cpu = with_advance_args(choice == CpuKernels::simd ? advance_simd<Real> : advance_reference<Real>);
  const GpuKernels<Real> gpu = gpu_kernels<Real>();
  if (!gpu.advance) {
    registry.add(advance<Real>, {plan_advance, on_cpu});
    registry.add(survey<Real>, {plan_survey, survey_on_cpu<Real>});
    return;
  }
  const auto survey_on_gpu = [gpu](cuda::Context& context, PlaneShape shape, std::span<const Real> after,
                                   std::span<const Real> before, Result<PlaneSurvey> result) {
    gpu.survey(context, shape, after.data(), before.data(), result.elements());
  };
  const auto plan_on_gpu = [gpu](auto... arguments) {
    Plan plan = plan_advance(arguments...);
    plan.scratch_bytes = gpu.advance_scratch_bytes;
    return plan;
  };
  registry.add(advance<Real>, {plan_advance, on_cpu, with_advance_args(gpu.advance), plan_on_gpu});
  registry.add(survey<Real>, {plan_survey, survey_on_cpu<Real>, survey_on_gpu});
}

}  // namespace

void register_kernels(Registry& registry, CpuKernels choice) {
  grid::register_kernels(registry);
  register_precision<float>(registry, choice);
  register_precision<double>(registry, choice);
}

}  // namespace kernels

void register_kernels(Registry& registry) { kernels::register_kernels(registry, kernels::CpuKernels::simd); }

}  // namespace yoke::heat
