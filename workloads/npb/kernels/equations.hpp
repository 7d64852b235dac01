#pragma once

// The fluxes and Jacobians of the compressible Navier-Stokes equations, which BT, SP and LU share. A direction d is 0,
// 1 or 2, for x, y or z.

#include <cstdint>

#include "kernels/algebra.hpp"

namespace yoke::npb {

inline constexpr double heat_ratio = 1.4;
inline constexpr double viscosity = 0.1;
inline constexpr double conduction = 1.96;
/// The coefficient of the fourth-order artificial dissipation.
inline constexpr double damping = 0.25;
/// Returns the coefficient of the second-order artificial dissipation along d.
constexpr double dissipation(int d) { return d == 2 ? 1 : 0.75; }

/// The gas at one point: its conserved variables, and the quantities, fluxes and Jacobians that follow from them.
struct Gas {
  constexpr explicit Gas(const State& state)
      : u(state),
        volume(1 / u[0]),
        v{u[1] * volume, u[2] * volume, u[3] * volume},
        kinetic(dot(v, v) / 2),
        pressure((heat_ratio - 1) * (u[4] - u[0] * kinetic)) {}

  constexpr State convective_flux(int d) const {
    State flux{{u[1 + d], 0, 0, 0, (u[4] + pressure) * v[d]}};
    for (int e = 0; e < 3; ++e) flux[1 + e] = v[d] * u[1 + e] + pressure * delta(d, e);
    return flux;
  }

  /// Returns the viscous potential divided by the viscosity. The viscous terms are its second difference along d.
  constexpr State potential(int d) const {
    State viscous{{0, 0, 0, 0, (1 - conduction) * kinetic + v[d] * v[d] * (1.0 / 6) + conduction * u[4] * volume}};
    for (int e = 0; e < 3; ++e) viscous[1 + e] = stress_factor(d, e) * v[e];
    return viscous;
  }

  /// Returns the Jacobian of the convective flux along d.
  constexpr Block flux_jacobian(int d) const {
    constexpr double g = heat_ratio - 1;
    const double enthalpy = (u[4] + pressure) * volume;
    Block a{};
    a[0][1 + d] = 1;
    a[4][0] = v[d] * (g * kinetic - enthalpy);
    a[4][4] = heat_ratio * v[d];
    for (int e = 0; e < 3; ++e) {
      a[1 + e][0] = g * kinetic * delta(d, e) - v[d] * v[e];
      for (int f = 0; f < 3; ++f) a[1 + e][1 + f] = v[d] * delta(e, f) + v[e] * delta(d, f) - g * delta(d, e) * v[f];
      a[1 + e][4] = g * delta(d, e);
      a[4][1 + e] = enthalpy * delta(d, e) - g * v[d] * v[e];
    }
    return a;
  }

  /// Returns `scale` times the Jacobian of the viscous potential plus the second-order dissipation.
  constexpr Block potential_jacobian(int d, double scale) const {
    const double factor = scale * viscosity * volume;
    Block n = scale * dissipation(d) * identity();
    n[4][0] = -factor * conduction * u[4] * volume;
    n[4][4] += factor * conduction;
    for (int e = 0; e < 3; ++e) {
      n[1 + e][0] = -factor * stress_factor(d, e) * v[e];
      n[1 + e][1 + e] += factor * stress_factor(d, e);
      n[4][1 + e] = factor * (stress_factor(d, e) - conduction) * v[e];
      n[4][0] -= n[4][1 + e] * v[e];
    }
    return n;
  }

  /// Returns 4/3 for the normal stress, where d = e, and 1 for the shear stresses.
  static constexpr double stress_factor(int d, int e) { return 1 + delta(d, e) / 3; }

  State u;
  double volume;   ///< The specific volume, 1 / density.
  Vector v;        ///< The velocity.
  double kinetic;  ///< The kinetic energy per unit mass.
  double pressure;
};

/// The coefficients of the first, second and fourth central differences.
struct Differences {
  /// Computes them for a unit cube with `n` points a side, and multiplies them by `scale`.
  constexpr Differences(std::int64_t n, double scale)
      : first(scale * static_cast<double>(n - 1) / 2),
        second(scale * static_cast<double>((n - 1) * (n - 1))),
        fourth(scale * damping) {}

  /// Returns the block of the implicit operator that couples a point to the one `side` (-1, 0 or 1) further along d.
  /// `gas` is the gas at that other point.
  constexpr Block block(const Gas& gas, int d, int side) const {
    if (side == 0) return gas.potential_jacobian(d, 2 * second);
    return side * first * gas.flux_jacobian(d) - gas.potential_jacobian(d, second);
  }

  double first;
  double second;
  double fourth;
};

/// Returns the weights of the fourth difference at the offsets from -2 to 2. Near the ends, the weights of points on or
/// beyond the boundary are 0.
constexpr std::array<double, 5> fourth_difference(std::int64_t index, std::int64_t n) {
  const double beside_low = one_if_below(index, 2);
  const double beside_high = one_if_below(n - 3, index);
  return {one_if_below(2, index), 4 * beside_low - 4, 6 - beside_low - beside_high, 4 * beside_high - 4,
          one_if_below(index, n - 3)};
}

}  // namespace yoke::npb
