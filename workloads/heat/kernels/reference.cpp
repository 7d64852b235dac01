// The reference back end, which the others are tested against. It applies the stencil cell by cell, and is never
// optimised.

#include "kernels/backends.hpp"

namespace yoke::heat::kernels {
namespace {

template <class Real>
Real next_value(const AdvanceArgs<Real>& args, const SlabView<Real>& now, std::int64_t x, std::int64_t y,
                std::int64_t z) {
  const Scheme& scheme = args.scheme;
  const auto near = [&](const auto& slab, int dx, int dy, int dz) -> Real {
    const std::int64_t row = dy < 0 ? scheme.row_before(y) : dy > 0 ? scheme.row_after(y) : y;
    const std::int64_t plane = dz < 0 ? scheme.plane_before(z) : dz > 0 ? scheme.plane_after(z) : z;
    return slab.plane(plane)[row * scheme.shape.pitch + x + dx];
  };
  const auto u = [&](int dx, int dy, int dz) { return near(now, dx, dy, dz); };
  const auto weight = [&](std::size_t index) { return static_cast<Real>(scheme.weights[index]); };
  const Real source_term = args.source.data ? static_cast<Real>(scheme.time_step) * near(args.source, 0, 0, 0) : 0;

  if (scheme.stencil == Stencil::eleven) {
    return weight(0) * u(0, 0, 0) + weight(1) * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0)) +
           weight(2) * (u(-1, -1, 0) + u(1, -1, 0) + u(-1, 1, 0) + u(1, 1, 0)) +
           weight(3) * (u(0, 0, -1) + u(0, 0, 1)) + source_term;
  }
  const auto flux = [&](int dx, int dy, int dz) {
    const Real own = args.conductivity.data ? near(args.conductivity, 0, 0, 0) : 1;
    const Real other = args.conductivity.data ? near(args.conductivity, dx, dy, dz) : 1;
    return (own + other > 0 ? 2 * own * (other / (own + other)) : 0) * (u(dx, dy, dz) - u(0, 0, 0));
  };
  return u(0, 0, 0) + weight(0) * (flux(-1, 0, 0) + flux(1, 0, 0)) + weight(1) * (flux(0, -1, 0) + flux(0, 1, 0)) +
         weight(2) * (flux(0, 0, -1) + flux(0, 0, 1)) + source_term;
}

}  // namespace

template <class Real>
void advance_reference(Team& /*team*/, const AdvanceArgs<Real>& args) {
  const PlaneShape& shape = args.scheme.shape;
  for (std::size_t step = 0; step < args.steps.size(); ++step) {
    for (std::int64_t z = args.steps[step].begin; z < args.steps[step].end; ++z) {
      for (std::int64_t y = 1; y < shape.ny - 1; ++y) {
        Real* row = args.buffers[1 - step % 2].plane(z) + y * shape.pitch;
        for (std::int64_t x = 1; x < shape.nx - 1; ++x) row[x] = next_value(args, args.buffers[step % 2], x, y, z);
        args.scheme.set_x_faces(row);
      }
    }
  }
}

template void advance_reference(Team&, const AdvanceArgs<float>&);
template void advance_reference(Team&, const AdvanceArgs<double>&);

}  // namespace yoke::heat::kernels
