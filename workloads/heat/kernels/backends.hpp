#pragma once

// The arguments of `advance` once its plan has validated them, and the functions that each back end provides.

#include <limits>

#include "kernels/declarations.hpp"
#include "yoke/team.hpp"

namespace yoke::heat::kernels {

/// A view of consecutive planes, which are addressed by their z in the whole grid.
template <class Real>
struct SlabView {
  constexpr Real* plane(std::int64_t z) const { return data ? data + (z - first_plane) * plane_elements : nullptr; }

  Real* data;  ///< Null if the problem has no such array (a conductivity or a source).
  std::int64_t first_plane;
  std::int64_t plane_elements;
};

/// The three formulas for a cell. `conducting` is the 7-point stencil with a conductivity field.
enum class StencilVariant { eleven, seven, conducting };

/// The validated arguments of one `advance` task.
template <class Real>
struct AdvanceArgs {
  StencilVariant variant() const {
    return scheme.stencil == Stencil::eleven ? StencilVariant::eleven
           : conductivity.data               ? StencilVariant::conducting
                                             : StencilVariant::seven;
  }

  Scheme scheme;
  std::span<const Planes> steps;
  std::array<SlabView<Real>, 2> buffers;
  SlabView<const Real> conductivity;
  SlabView<const Real> source;
};

/// This is added to a sum of two conductivities before dividing by it, since both may be 0.
template <class Real>
inline constexpr Real tiny = std::numeric_limits<Real>::min();

template <class Real>
void advance_reference(Team& team, const AdvanceArgs<Real>& args);
template <class Real>
void advance_simd(Team& team, const AdvanceArgs<Real>& args);

template <class Real>
struct GpuKernels {
  void (*advance)(cuda::Context& context, const AdvanceArgs<Real>& args);
  void (*survey)(cuda::Context& context, const PlaneShape& shape, const Real* after, const Real* before,
                 std::span<PlaneSurvey> planes);
  std::size_t advance_scratch_bytes;
};
/// Returns null pointers in a build without CUDA.
template <class Real>
GpuKernels<Real> gpu_kernels();

}  // namespace yoke::heat::kernels
