// The LU benchmark. Each time step is one symmetric successive over-relaxation (SSOR): a forward and a backward sweep,
// which run as wavefronts over the diagonal ordering.

#include "kernels/equations.hpp"
#include "kernels/flow.hpp"

namespace yoke::npb {
namespace {

constexpr double relaxation = 1.2;

/// Runs one sweep. `Side` is -1 for the forward sweep, in which a point uses its preceding neighbours, and 1 for the
/// backward sweep.
template <int Side>
void sweep(const Flow<DiagonalOrdering>& flow, double time_step) {
  const DiagonalOrdering ordering = flow.ordering;
  const Differences differences(ordering.n, time_step);
  const Differences relaxed(ordering.n, relaxation * time_step);
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto r) {
    const StorageIndex p{k, j, i};
    const Gas own(ordering.load(u, p));
    Block diagonal = identity();
    State y = Side < 0 ? time_step * ordering.load(r, p) : State{};
    for (int d = 0; d < 3; ++d) {
      const StorageIndex beside = ordering.moved(p, d, Side);
      diagonal = diagonal + differences.block(own, d, 0);
      y = minus_product(y, relaxed.block(Gas(ordering.load(u, beside)), d, Side), ordering.load(r, beside));
    }
    const State change = LuFactors(diagonal).solve(y);
    ordering.store(r, p, Side < 0 ? change : ordering.load(r, p) + change);
  });
  constexpr grid::Order order = Side < 0 ? grid::Order::up : grid::Order::down;
  const grid::Loop<3> fronts = flow.interior().across({order, order, grid::Order::uncut});
  // The first triangle holds the interior points with x + y < n, and the second holds the rest.
  const std::array triangles{fronts.band(-ordering.n, 0), fronts.band(2, ordering.n)};
  for (const int triangle : {0, 1})
    triangles[Side < 0 ? triangle : 1 - triangle].run(body, read(flow.u).prefetched(), write(flow.r).prefetched());
}

void add_correction(const Flow<DiagonalOrdering>& flow) {
  const DiagonalOrdering ordering = flow.ordering;
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto z) {
    const StorageIndex p{k, j, i};
    ordering.store(u, p, ordering.load(u, p) + 1 / (relaxation * (2 - relaxation)) * ordering.load(z, p));
  });
  flow.interior().run(body, write(flow.u).prefetched(), read(flow.r).prefetched());
}

/// Integrates the pressure over the faces of an inner box, by the trapezoidal rule.
double surface_integral(const Flow<DiagonalOrdering>& flow) {
  const DiagonalOrdering ordering = flow.ordering;
  const grid::Point<3> first{1, 1, 2};
  const grid::Point<3> last{ordering.n - 2, ordering.n - 3, ordering.n - 2};
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto u, auto integral) {
    int faces = 0;
    for (int d = 0; d < 3; ++d) {
      const Index index = ordering.index({k, j, i}, d);
      if (index < first[d] || index > last[d]) return;
      faces += index == first[d] || index == last[d] ? 1 : 0;
    }
    // A point counts once for each face that it lies on, and its weight there is halved for each of its other faces.
    integral.take(Gas(ordering.load(u, {k, j, i})).pressure * 2 * faces / (1 << faces));
  });
  double sum = 0;
  flow.interior().run(body, read(flow.u), grid::sum(sum));
  return sum / static_cast<double>((ordering.n - 1) * (ordering.n - 1));
}

void take_steps(const Flow<DiagonalOrdering>& flow, int steps, double time_step) {
  for (int step = 1; step <= steps; ++step) {
    sweep<-1>(flow, time_step);
    sweep<1>(flow, time_step);
    add_correction(flow);
    if (step == steps) flow.norms(false);  // NASA's timed section includes this norm of the correction
    flow.set_residual();
  }
}

}  // namespace

Outcome run_lu(const grid::Machine& machine, const Problem& problem) {
  const Flow<DiagonalOrdering> flow(machine, problem.size, 1);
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
