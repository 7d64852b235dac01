// The SP benchmark. Each time step solves five scalar pentadiagonal systems on every line, along x, y and z in turn.

#include <cmath>

#include "kernels/equations.hpp"
#include "kernels/flow.hpp"

namespace yoke::npb {
namespace {

// Forward elimination leaves the equation z(p) + a z(p + 1) + b z(p + 2) = y at each point. Of a point's 11 kept
// values, the first five are y, which back substitution replaces by z. The rest are a and b for each of the three wave
// speeds.
template <int D>
using ScalarLines = grid::Lines<3, 2 - D, double, 11>;

YOKE_ANYWHERE inline double sound_speed(const Gas& gas) { return std::sqrt(heat_ratio * gas.pressure * gas.volume); }

/// Converts a change of the conserved variables to changes of entropy, the three velocity components, and pressure.
YOKE_ANYWHERE inline State to_primitive(const State& y, const Gas& gas) {
  const double slowness = 1 / sound_speed(gas);
  const double pressure = (heat_ratio - 1) * (gas.kinetic * y[0] - dot(gas.v, {y[1], y[2], y[3]}) + y[4]);
  State primitive{{y[0] - pressure * slowness * slowness, 0, 0, 0, pressure * gas.volume * slowness}};
  for (int e = 0; e < 3; ++e) primitive[1 + e] = (y[1 + e] - y[0] * gas.v[e]) * gas.volume;
  return primitive;
}

YOKE_ANYWHERE inline State from_primitive(const State& z, const Gas& gas) {
  const double c = sound_speed(gas);
  const double density = z[0] + gas.u[0] * z[4] / c;
  State y{{density, 0, 0, 0,
           gas.kinetic * density + gas.u[0] * (dot(gas.v, {z[1], z[2], z[3]}) + c * z[4] * (1 / (heat_ratio - 1)))}};
  for (int e = 0; e < 3; ++e) y[1 + e] = density * gas.v[e] + gas.u[0] * z[1 + e];
  return y;
}

/// Converts to the characteristic variables along d. The sound wave that moves in direction d replaces the pressure,
/// and the opposite wave replaces the velocity along d.
constexpr State to_waves(State primitive, int d) {
  const double along = primitive[4] + primitive[1 + d];
  primitive[1 + d] = primitive[4] - primitive[1 + d];
  primitive[4] = along;
  return primitive;
}
constexpr State from_waves(State waves, int d) {
  const double pressure = (waves[4] + waves[1 + d]) / 2;
  waves[1 + d] = (waves[4] - waves[1 + d]) / 2;
  waves[4] = pressure;
  return waves;
}

/// Returns the speed of characteristic variable s relative to the gas, in units of the speed of sound: -1, 0 or 1.
constexpr int wave_of(int s, int d) { return s == 4 ? 1 : s == 1 + d ? -1 : 0; }
/// Returns the index of a wave's coefficient a among the kept values. Its b is the next value.
constexpr int kept_for(int wave) { return 7 + 2 * wave; }

/// Does one point's forward elimination for all five systems. `low` and `high` are its neighbours along d, and `w` has
/// the weights of the fourth difference.
template <class Kept>
YOKE_ANYWHERE void eliminate(int d, const Differences& differences, const std::array<double, 5>& w, const Gas& low,
                             const Gas& own, const Gas& high, const State& y, const Kept& kept) {
  const auto diffusion = [&](const Gas& gas) {
    return differences.second * (dissipation(d) + conduction * viscosity * gas.volume);
  };
  const double low_sound = sound_speed(low);
  const double high_sound = sound_speed(high);
  const double far_low = differences.fourth * w[0];
  const double middle = 1 + 2 * diffusion(own) + differences.fourth * w[2];
  for (int wave = -1; wave <= 1; ++wave) {
    const int a = kept_for(wave);
    const double near_low = differences.fourth * w[1] - diffusion(low) -
                            differences.first * (low.v[d] + wave * low_sound) - far_low * kept(-2, a);
    const double near_high =
        differences.fourth * w[3] - diffusion(high) + differences.first * (high.v[d] + wave * high_sound);
    const double inverse = 1 / (middle - far_low * kept(-2, a + 1) - near_low * kept(-1, a));
    kept(0, a) = (near_high - near_low * kept(-1, a + 1)) * inverse;
    kept(0, a + 1) = differences.fourth * w[4] * inverse;
    for (int s = 0; s < 5; ++s) {
      if (wave_of(s, d) == wave) kept(0, s) = (y[s] - far_low * kept(-2, s) - near_low * kept(-1, s)) * inverse;
    }
  }
}

/// Solves the systems along direction D. The solution replaces the residual, except in the last direction, where it is
/// converted back to conserved variables and added to the state.
template <int D>
void solve_waves(const Flow<NaturalOrdering>& flow, const ScalarLines<D>& lines, double time_step) {
  const NaturalOrdering ordering = flow.ordering;
  const Differences differences(ordering.n, time_step);
  const auto forward = YOKE_BODY((Index k, Index j, Index i, auto kept, auto u, auto r) {
    const StorageIndex p{k, j, i};
    const auto gas = [&](int side) { return Gas(ordering.load(u, ordering.moved(p, D, side))); };
    const State y = D == 0 ? to_primitive(time_step * ordering.load(r, p), gas(0)) : ordering.load(r, p);
    eliminate(D, differences, fourth_difference(NaturalOrdering::index(p, D), ordering.n), gas(-1), gas(0), gas(1),
              to_waves(y, D), kept);
  });
  const auto backward = YOKE_BODY((Index k, Index j, Index i, auto kept, auto u, auto r) {
    const StorageIndex p{k, j, i};
    State waves = kept_state(kept, 0);
    for (int s = 0; s < 5; ++s) {
      const int a = kept_for(wave_of(s, D));
      waves[s] -= kept(0, a) * kept(1, s) + kept(0, a + 1) * kept(2, s);
    }
    keep_state(kept, waves);
    const State z = from_waves(waves, D);
    D < 2 ? ordering.store(r, p, z)
          : ordering.store(u, p, ordering.load(u, p) + from_primitive(z, Gas(ordering.load(u, p))));
  });
  lines.run(forward, backward, write(flow.u).prefetched(), write(flow.r).prefetched());
}

}  // namespace

Outcome run_sp(const grid::Machine& machine, const Problem& problem) {
  const Flow<NaturalOrdering> flow(machine, problem.size);
  const ScalarLines<0> along_x(flow.layout, flow.ordering.interior(), 2, 5);
  const ScalarLines<1> along_y(flow.layout, flow.ordering.interior(), 2, 5);
  const ScalarLines<2> along_z(flow.layout, flow.ordering.interior(), 2, 5);
  return run_factored(flow, problem.iterations, [&] {
    solve_waves<0>(flow, along_x, problem.time_step);
    solve_waves<1>(flow, along_y, problem.time_step);
    solve_waves<2>(flow, along_z, problem.time_step);
  });
}

}  // namespace yoke::npb
