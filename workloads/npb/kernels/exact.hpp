#pragma once

// The exact steady state of the flow that BT, SP and LU solve, and their initial state.

#include "kernels/equations.hpp"

namespace yoke::npb {

/// Returns the steady state at a position. Each component is a polynomial, whose row of coefficients has the constant,
/// then those of x, y and z, then those of their squares, and so on.
constexpr State exact_solution(const Vector& x) {
  constexpr std::array<std::array<double, 13>, 5> coefficients{{
      {2.0, 0.0, 0.0, 4.0, 5.0, 3.0, 0.5, 0.02, 0.01, 0.03, 0.5, 0.4, 0.3},
      {1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 0.01, 0.03, 0.02, 0.4, 0.3, 0.5},
      {2.0, 2.0, 0.0, 0.0, 0.0, 2.0, 3.0, 0.04, 0.03, 0.05, 0.3, 0.5, 0.4},
      {2.0, 2.0, 0.0, 0.0, 0.0, 2.0, 3.0, 0.03, 0.05, 0.04, 0.2, 0.1, 0.3},
      {5.0, 4.0, 3.0, 2.0, 0.1, 0.4, 0.3, 0.05, 0.04, 0.03, 0.1, 0.3, 0.2},
  }};
  State u{};
  for (int s = 0; s < 5; ++s) {
    const auto& c = coefficients[s];
    u[s] = c[0];
    for (int d = 0; d < 3; ++d) u[s] += x[d] * (c[1 + d] + x[d] * (c[4 + d] + x[d] * (c[7 + d] + x[d] * c[10 + d])));
  }
  return u;
}

/// Returns the initial state of an interior point, interpolated from the faces. The benchmarks define it with plain
/// products of the three interpolants, so it is far from the steady state on purpose.
constexpr State initial_state(const Vector& x) {
  Block between{};
  for (int d = 0; d < 3; ++d) {
    Vector low = x;
    Vector high = x;
    low[d] = 0;
    high[d] = 1;
    between[d] = (1 - x[d]) * exact_solution(low) + x[d] * exact_solution(high);
  }
  State u{};
  for (int s = 0; s < 5; ++s) {
    const double a = between[0][s];
    const double b = between[1][s];
    const double c = between[2][s];
    u[s] = a + b + c - a * b - a * c - b * c + a * b * c;
  }
  return u;
}

}  // namespace yoke::npb
