#pragma once

#include <functional>

#include "kernels/ordering.hpp"
#include "kernels/benchmarks.hpp"

namespace yoke::npb {

/// The problem of BT, SP and LU, in slabs along z.
template <class Ordering>
struct Flow {
  /// `residual_depth` is that of the residual's shadows.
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

  /// The initial state, or else the exact solution.
  void set_state(bool initial) const;
  /// It also renews the state's shadows.
  void set_residual() const;

  /// The root mean square of each component, over the interior: of the residual, or of the state's error.
  State norms(bool of_error) const;
  std::vector<Value> checked_values() const;

  Ordering ordering;
  grid::Layout<3> layout;
  grid::Array<double, 3> u;
  /// The residual, and then the correction that it turns into.
  grid::Array<double, 3> r;
  grid::Array<double, 3> forcing;
};

extern template struct Flow<NaturalOrdering>;
extern template struct Flow<DiagonalOrdering>;

/// Five of the values that a line keeps.
template <class Kept>
constexpr State kept_state(const Kept& kept, Index offset, int first = 0) {
  return {{kept(offset, first), kept(offset, first + 1), kept(offset, first + 2), kept(offset, first + 3),
           kept(offset, first + 4)}};
}

template <class Kept>
constexpr void keep_state(const Kept& kept, const State& state, int first = 0) {
  for (int s = 0; s < 5; ++s) kept(0, first + s) = state[s];
}

/// For BT and SP, whose `correct` turns the residual into a correction, direction by direction, and adds it to the
/// state.
Outcome run_factored(const Flow<NaturalOrdering>& flow, int iterations, const std::function<void()>& correct);

}  // namespace yoke::npb
