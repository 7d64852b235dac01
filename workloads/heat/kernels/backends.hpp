#pragma once

#include <limits>

#include "kernels/declarations.hpp"
#include "yoke/team.hpp"

namespace yoke::heat::kernels {

template <class Real>
struct SlabView {
  constexpr Real* plane(std::int64_t z) const { return data ? data + (z - first_plane) * plane_elements : nullptr; }

  Real* data;  ///< Null for a conductivity or source that is absent.
  std::int64_t first_plane;
  std::int64_t plane_elements;
};

enum class StencilVariant { eleven, seven, conducting };

/// A checked task of `advance`.
template <class Real>
struct AdvanceArgs {
  StencilVariant variant() const {
    return scheme.stencil == Stencil::eleven ? StencilVariant::eleven : conductivity.data ? StencilVariant::conducting : StencilVariant::seven;
  }

  Scheme scheme;
  std::span<const Planes> steps;
  std::array<SlabView<Real>, 2> buffers;
  SlabView<const Real> conductivity;
  SlabView<const Real> source;
};

/// Added to a sum of conductivities that is divided by, since both may be 0.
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
};
/// Null in a build without CUDA.
template <class Real>
GpuKernels<Real> gpu_kernels();

}  // namespace yoke::heat::kernels
