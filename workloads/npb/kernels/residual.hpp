#pragma once

#include "kernels/arrangement.hpp"
#include "kernels/equations.hpp"

namespace yoke::npb {

/// The discrete operator's terms along d.
template <class Arrangement, class View>
constexpr State operator_along(int d, const Arrangement& at, const Differences& by, const View& u, const Place& p,
                               const Gas& own) {
  const auto near = [&](Index offset) { return at.load(u, at.moved(p, d, offset)); };
  const Gas low(near(-1));
  const Gas high(near(1));
  const std::array<double, 5> w = fourth_difference(at.index(p, d), at.n);
  return by.second * (high.potential(d) + low.potential(d) - 2 * own.potential(d)) -
         by.first * (high.convective_flux(d) - low.convective_flux(d)) -
         by.fourth * (w[0] * near(-2) + w[1] * low.u + w[2] * own.u + w[3] * high.u + w[4] * near(2));
}

template <class Arrangement, class View>
constexpr State residual_at(const Arrangement& at, const Differences& by, const View& u, const View& forcing,
                            const Place& p) {
  const Gas own(at.load(u, p));
  const State terms = operator_along(0, at, by, u, p, own) + operator_along(1, at, by, u, p, own) +
                      operator_along(2, at, by, u, p, own);
  return at.one_if_interior(p) * (terms - at.load(forcing, p));
}

}  // namespace yoke::npb
