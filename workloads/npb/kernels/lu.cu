// LU: symmetric successive over-relaxation, in wavefronts over the diagonal arrangement.

#include "kernels/equations.hpp"
#include "kernels/flow.hpp"

namespace yoke::npb {
namespace {

constexpr double relaxation = 1.2;

/// `Side` is -1 for the forward sweep, which takes the points before each, and 1 for the backward one.
template <int Side>
void sweep(const Flow<Diagonal>& flow, double time_step) {
  const Diagonal at = flow.at;
  const Differences by(at.n, time_step);
  const Differences relaxed(at.n, relaxation * time_step);
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto r) {
    const Place p{k, j, i};
    const Gas own(at.load(u, p));
    Block diagonal = identity();
    State y = Side < 0 ? time_step * at.load(r, p) : State{};
    for (int d = 0; d < 3; ++d) {
      const Place beside = at.moved(p, d, Side);
      diagonal = diagonal + by.block(own, d, 0);
      y = less_product(y, relaxed.block(Gas(at.load(u, beside)), d, Side), at.load(r, beside));
    }
    const State change = Factors(diagonal).solve(y);
    at.store(r, p, Side < 0 ? change : at.load(r, p) + change);
  });
  constexpr grid::Order order = Side < 0 ? grid::Order::up : grid::Order::down;
  const grid::Loop<3> fronts = flow.interior().across({order, order, grid::Order::uncut});
  // The interior points with x + y below n, and then the rest.
  const std::array triangles{fronts.band(-at.n, 0), fronts.band(2, at.n)};
  for (const int triangle : {0, 1})
    triangles[Side < 0 ? triangle : 1 - triangle].run(body, read(flow.u).prefetched(), write(flow.r).prefetched());
}

void add_correction(const Flow<Diagonal>& flow) {
  const Diagonal at = flow.at;
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto z) {
    const Place p{k, j, i};
    at.store(u, p, at.load(u, p) + 1 / (relaxation * (2 - relaxation)) * at.load(z, p));
  });
  flow.interior().run(body, write(flow.u).prefetched(), read(flow.r).prefetched());
}

/// Of the pressure over the faces of a box, by the trapezoidal rule.
double surface_integral(const Flow<Diagonal>& flow) {
  const Diagonal at = flow.at;
  const grid::Point<3> first{1, 1, 2};
  const grid::Point<3> last{at.n - 2, at.n - 3, at.n - 2};
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto integral) {
    int faces = 0;
    for (int d = 0; d < 3; ++d) {
      const Index index = at.index({k, j, i}, d);
      if (index < first[d] || index > last[d]) return;
      faces += index == first[d] || index == last[d] ? 1 : 0;
    }
    // On each of its faces, a point loses half its weight for every other one that it lies on.
    integral.take(Gas(at.load(u, {k, j, i})).pressure * 2 * faces / (1 << faces));
  });
  double sum = 0;
  flow.interior().run(body, read(flow.u), grid::sum(sum));
  return sum / static_cast<double>((at.n - 1) * (at.n - 1));
}

void take_steps(const Flow<Diagonal>& flow, int steps, double time_step) {
  for (int step = 1; step <= steps; ++step) {
    sweep<-1>(flow, time_step);
    sweep<1>(flow, time_step);
    add_correction(flow);
    if (step == steps) flow.norms(false);  // of the correction, which NASA's timing includes
    flow.set_residual();
  }
}

}  // namespace

Outcome run_lu(const grid::Machine& machine, const Problem& problem) {
  const Flow<Diagonal> flow(machine, problem.size, 1);
  flow.set_residual();
  take_steps(flow, 1, problem.time_step);
  flow.set_state(true);
  flow.set_residual();
  flow.r.wait();

  const Stopwatch stopwatch(machine);
  take_steps(flow, problem.iterations, problem.time_step);
  flow.norms(false);
  Outcome outcome{stopwatch.seconds(), flow.checked_values()};
  outcome.values.push_back({"surface_integral", surface_integral(flow)});
  return outcome;
}

}  // namespace yoke::npb
