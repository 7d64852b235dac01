#pragma once

#include <functional>

#include "kernels/benchmarks.hpp"
#include "kernels/ordering.hpp"

namespace yoke::npb {

/// The arrays and the common steps of the flow problem that BT, SP and LU solve. The cube is split in slabs along z.
template <class Ordering>
struct Flow {
  /// Computes the forcing term that makes the exact solution steady, and sets the initial state. `residual_depth` is
  /// the width of the residual's shadows.
  Flow(const grid::Machine& machine, Index n, Index residual_depth = 0)
      : ordering(n),
        layout(machine, {n, n, 5 * ordering.pitch}),
        u(layout, {.width = {2}}),
        r(layout, {.width = {residual_depth}}),
        forcing(layout) {
    set_state(false);
    set_residual();
    forcing.assign(r);
    set_state(true);
  }

  grid::Loop<3> interior() const { return {layout, ordering.interior()}; }

  /// Sets `u` to the initial state or, if `initial` is false, to the exact solution.
  void set_state(bool initial) const;
  /// Renews the shadows of `u`, and sets `r` to its residual.
  void set_residual() const;

  /// Returns each component's root mean square over the interior, of the state's error or else of the residual.
  State norms(bool of_error) const;
  /// Returns the ten norms that are compared with NASA's: five of the residual and five of the error.
  std::vector<Value> checked_values() const;

  Ordering ordering;
  grid::Layout<3> layout;
  /// The state.
  grid::Array<double, 3> u;
  /// The residual, which each time step turns into the correction in place.
  grid::Array<double, 3> r;
  grid::Array<double, 3> forcing;
};

extern template struct Flow<NaturalOrdering>;
extern template struct Flow<DiagonalOrdering>;

/// Loads a five-vector from the kept values of the point `offset` further along a line, starting at value `first`.
template <class Kept>
constexpr State kept_state(const Kept& kept, Index offset, int first = 0) {
  return {{kept(offset, first), kept(offset, first + 1), kept(offset, first + 2), kept(offset, first + 3),
           kept(offset, first + 4)}};
}

/// Stores a five-vector in the current point's kept values, starting at value `first`.
template <class Kept>
constexpr void keep_state(const Kept& kept, const State& state, int first = 0) {
  for (int s = 0; s < 5; ++s) kept(0, first + s) = state[s];
}

/// Runs the time steps of BT or SP, after one untimed step to warm up. `correct` must turn the residual into a
/// correction, one direction after another, and add it to the state.
Outcome run_factored(const Flow<NaturalOrdering>& flow, int iterations, const std::function<void()>& correct);

}  // namespace yoke::npb
