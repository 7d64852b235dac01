#pragma once

#include "kernels/arrangement.hpp"
#include "kernels/equations.hpp"

namespace yoke::npb {

/// Adds the discrete operator's terms along d.
template <class Arrangement, class View>
constexpr State plus_terms(State sum, int d, const Arrangement& at, const Differences& by, const View& u,
                           const Place& p, const Gas& own) {
  const auto near = [&](Index offset) { return at.load(u, at.moved(p, d, offset)); };
  const std::array<double, 5> w = fourth_difference(at.index(p, d), at.n);
  const double viscous = by.second * viscosity;
  const double dissipating = by.second * dissipation(d);
  sum = sum - 2 * viscous * own.potential(d) - (2 * dissipating + by.fourth * w[2]) * own.u;
  const auto add_side = [&](int side) {
    const Gas gas(near(side));
    sum = sum - side * by.first * gas.convective_flux(d) + viscous * gas.potential(d) +
          (dissipating - by.fourth * w[2 + side]) * gas.u - by.fourth * w[2 + 2 * side] * near(2 * Index{side});
  };
  add_side(-1);
  add_side(1);
  return sum;
}

template <class Arrangement, class View>
constexpr State residual_at(const Arrangement& at, const Differences& by, const View& u, const View& forcing,
                            const Place& p) {
  const Gas own(at.load(u, p));
  const State along_x = plus_terms({}, 0, at, by, u, p, own);
  const State terms = plus_terms(plus_terms(along_x, 1, at, by, u, p, own), 2, at, by, u, p, own);
  return at.one_if_interior(p) * (terms - at.load(forcing, p));
}

}  // namespace yoke::npb
