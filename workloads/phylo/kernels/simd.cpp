// The SIMD back end, with one site pattern in each lane. Highway compiles this file once for each instruction set.

#include "kernels/backend.hpp"
#include "kernels/pattern.hpp"
#include "kernels/prefetcher.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
// The other Highway headers must come after foreach_target.h.
#include <hwy/highway.h>

#include "kernels/derivatives-inl.hpp"
#include "kernels/matrices-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::phylo::kernels::HWY_NAMESPACE {
namespace {

template <class Real>
void run_tile(const Execution& execution, std::size_t index, std::byte* workspace, ExactSum* sums) {
  const TileView<Real> tile(execution, index, workspace);
  SiteLikelihoods<Real> likelihoods(tile);
  CrossProducts<Real> cross_products(tile, sums);
  Prefetcher<Real> prefetcher(execution, tile, index);
  for (std::size_t number = 0; number < execution.step_count; ++number) {
    const Step& step = execution.steps[number];
    const Real* prefetched = prefetcher.before(number);
    switch (step.action) {
      case Action::combine:
      case Action::propagate_down:
        step.action == Action::combine
            ? multiply_branches(tile, step.first, step.second, tile.partials(step.destination), prefetched)
            : propagate_down(tile, step.first, step.second, tile.partials(step.destination), prefetched);
        if (step.scale_write != none || step.scale_read != none) rescale(tile, step);
        break;
      case Action::add_term: likelihoods.add_term(step, prefetched); break;
      case Action::sum_logs: sums[step.destination] += likelihoods.sum_logs(); break;
      case Action::derivative: add_derivatives(tile, step, prefetched, sums + step.destination); break;
      case Action::cross_products: cross_products.add(step); break;
      case Action::split_exponents:
      case Action::merge_exponents:
        for (unsigned i = 0; i < tile.shape.scale_rows() * tile.patterns; ++i)
          Pattern(tile, i % tile.patterns).change_scale(step, i / tile.patterns);
        break;
      default: change_scale(tile, step);
    }
  }
  cross_products.flush();
}

template <class Real>
CpuBackend backend_in(const ProgramShape& shape) {
  return {shape.states == 4 ? compute_four_state_matrix<Real> : compute_matrix<Real>, run_tile<Real>};
}

CpuBackend choose_backend(const ProgramShape& shape) {
  return shape.real_bytes == sizeof(float) ? backend_in<float>(shape) : backend_in<double>(shape);
}

}  // namespace
}  // namespace yoke::phylo::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::phylo::kernels {

HWY_EXPORT(choose_backend);

CpuBackend simd_backend(const ProgramShape& shape) { return HWY_DYNAMIC_DISPATCH(choose_backend)(shape); }

}  // namespace yoke::phylo::kernels
#endif
