#pragma once

// The GPU's kernel for one time step.
//
// Each thread marches along z through a column of cells, and keeps its z neighbours in registers. The neighbours within
// a plane come from the cache. The arithmetic is the same as in `simd.cpp`, in the same order.

#include <cmath>

#include "kernels/backends.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::heat::kernels {

inline constexpr unsigned block_columns = 64;
inline constexpr unsigned block_rows = 4;
inline constexpr std::int64_t column_planes = 32;

/// The arguments of `step_kernel`.
template <class Real>
struct GpuStep {
  Scheme scheme;
  std::array<Real, 4> weights;
  Real time_step;
  Planes planes;
  SlabView<Real> now;
  SlabView<Real> next;
  SlabView<const Real> conductivity;
  SlabView<const Real> source;
};

/// The offsets within a plane of a column's cell, and of its two neighbours along y.
struct Column {
  std::int64_t own;
  std::int64_t before;
  std::int64_t after;
};

/// The values of a cell and of its two neighbours along z.
template <class Real>
struct AlongZ {
  Real below;
  Real middle;
  Real above;
};

template <class Real>
__device__ Real eleven_point(const GpuStep<Real>& step, const Real* plane, const Column& at, const AlongZ<Real>& u) {
  const auto [centre, edge, diagonal, vertical] = step.weights;
  const Real left = std::fma(diagonal, plane[at.before - 1] + plane[at.after - 1], edge * plane[at.own - 1]);
  const Real right = std::fma(diagonal, plane[at.before + 1] + plane[at.after + 1], edge * plane[at.own + 1]);
  const Real in_column = std::fma(edge, plane[at.before] + plane[at.after], centre * u.middle);
  return std::fma(vertical, u.below + u.above, in_column) + (left + right);
}

template <class Real>
__device__ Real weighted(const GpuStep<Real>& step, Real along_x, Real along_y, Real along_z) {
  return std::fma(step.weights[0], along_x, std::fma(step.weights[2], along_z, step.weights[1] * along_y));
}

template <class Real>
__device__ Real seven_point(const GpuStep<Real>& step, const Real* plane, const Column& at, const AlongZ<Real>& u) {
  const Real twice = u.middle + u.middle;
  return u.middle + weighted(step, plane[at.own - 1] + plane[at.own + 1] - twice,
                             plane[at.before] + plane[at.after] - twice, u.below + u.above - twice);
}

template <class Real>
__device__ Real conducting(const GpuStep<Real>& step, const Real* plane, const Column& at, const AlongZ<Real>& u,
                           std::int64_t z) {
  const Real* k = step.conductivity.plane(z);
  const Real own = k[at.own];
  const Real guarded = own + Real{tiny<Real>};
  const auto inflow = [&](Real u_low, Real k_low, Real u_high, Real k_high) {
    return std::fma(k_high / (guarded + k_high), u_high - u.middle, k_low / (guarded + k_low) * (u_low - u.middle));
  };
  const Real along_x = inflow(plane[at.own - 1], k[at.own - 1], plane[at.own + 1], k[at.own + 1]);
  const Real along_y = inflow(plane[at.before], k[at.before], plane[at.after], k[at.after]);
  const Real along_z = inflow(u.below, step.conductivity.plane(step.scheme.plane_before(z))[at.own], u.above,
                              step.conductivity.plane(step.scheme.plane_after(z))[at.own]);
  return std::fma(own + own, weighted(step, along_x, along_y, along_z), u.middle);
}

template <class Real, StencilVariant Stencil>
__device__ void step_column(const GpuStep<Real>& step, std::int64_t x, std::int64_t y, const Planes& planes) {
  const Scheme& scheme = step.scheme;
  const std::int64_t pitch = scheme.shape.pitch;
  const Column at{y * pitch + x, scheme.row_before(y) * pitch + x, scheme.row_after(y) * pitch + x};
  const std::int64_t last = scheme.shape.nx - 2;
  const bool sets_low_face = scheme.x_low != Boundary::fixed && x == (scheme.x_low == Boundary::insulated ? 1 : last);
  const bool sets_high_face =
      scheme.x_high != Boundary::fixed && x == (scheme.x_high == Boundary::insulated ? last : 1);

  AlongZ<Real> u{0, step.now.plane(scheme.plane_before(planes.begin))[at.own], step.now.plane(planes.begin)[at.own]};
  for (std::int64_t z = planes.begin; z < planes.end; ++z) {
    u = {u.middle, u.above, step.now.plane(scheme.plane_after(z))[at.own]};
    Real value{};
    if constexpr (Stencil == StencilVariant::eleven) value = eleven_point(step, step.now.plane(z), at, u);
    if constexpr (Stencil == StencilVariant::seven) value = seven_point(step, step.now.plane(z), at, u);
    if constexpr (Stencil == StencilVariant::conducting) value = conducting(step, step.now.plane(z), at, u, z);
    if (step.source.data) value = std::fma(step.time_step, step.source.plane(z)[at.own], value);
    Real* row = step.next.plane(z) + y * pitch;
    row[x] = value;
    if (sets_low_face) row[0] = value;
    if (sets_high_face) row[last + 1] = value;
  }
}

/// Threads are numbered from the face at x = 0, not from the first interior cell, so that a warp's loads are aligned.
template <class Real, StencilVariant Stencil>
__global__ void __launch_bounds__(block_columns* block_rows, 2) step_kernel(GpuStep<Real> step) {
  const PlaneShape& shape = step.scheme.shape;
  const std::int64_t x = std::int64_t{blockIdx.x} * block_columns + threadIdx.x;
  if (x < 1 || x > shape.nx - 2) return;
  for (std::int64_t z = step.planes.begin + blockIdx.z * column_planes; z < step.planes.end;
       z += gridDim.z * column_planes) {
    for (std::int64_t y = 1 + blockIdx.y * block_rows + threadIdx.y; y < shape.ny - 1;
         y += std::int64_t{gridDim.y} * block_rows) {
      step_column<Real, Stencil>(step, x, y, {z, min(z + column_planes, step.planes.end)});
    }
  }
}

}  // namespace yoke::heat::kernels
