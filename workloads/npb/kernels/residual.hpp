#pragma once

// The residual of the discrete flow equations at one point, which BT, SP and LU share.

#include "kernels/equations.hpp"
#include "kernels/ordering.hpp"

namespace yoke::npb {

/// Returns `sum` plus the convective, viscous and dissipative terms along direction d. `own` is the gas at `p`.
template <class Ordering, class View>
constexpr State plus_terms(State sum, int d, const Ordering& ordering, const Differences& differences, const View& u,
                           const StorageIndex& p, const Gas& own) {
  const auto near = [&](Index offset) { return ordering.load(u, ordering.moved(p, d, offset)); };
  const std::array<double, 5> w = fourth_difference(ordering.index(p, d), ordering.n);
  const double viscous = differences.second * viscosity;
  const double dissipating = differences.second * dissipation(d);
  sum = sum - 2 * viscous * own.potential(d) - (2 * dissipating + differences.fourth * w[2]) * own.u;
  const auto add_side = [&](int side) {
    const Gas gas(near(side));
    sum = sum - side * differences.first * gas.convective_flux(d) + viscous * gas.potential(d) +
          (dissipating - differences.fourth * w[2 + side]) * gas.u -
          differences.fourth * w[2 + 2 * side] * near(2 * Index{side});
  };
  add_side(-1);
  add_side(1);
  return sum;
}

/// Returns the residual at `p`, which must lie in `ordering.interior()`. It is 0 for a point on the boundary.
template <class Ordering, class View>
constexpr State residual_at(const Ordering& ordering, const Differences& differences, const View& u,
                            const View& forcing, const StorageIndex& p) {
  const Gas own(ordering.load(u, p));
  const State along_x = plus_terms({}, 0, ordering, differences, u, p, own);
  const State terms =
      plus_terms(plus_terms(along_x, 1, ordering, differences, u, p, own), 2, ordering, differences, u, p, own);
  return ordering.one_if_interior(p) * (terms - ordering.load(forcing, p));
}

}  // namespace yoke::npb
