// The BT benchmark. Each time step solves a block-tridiagonal system on every line, along x, y and z in turn.

#include "kernels/equations.hpp"
#include "kernels/flow.hpp"

namespace yoke::npb {
namespace {

// Forward elimination leaves the equation z(p) + coupling z(p + 1) = y at each point. Of a point's 30 kept values, the
// first five are y, which back substitution replaces by z. The other 25 are the rows of the coupling block.
template <int D>
using BlockLines = grid::Lines<3, 2 - D, double, 30>;

template <class Kept>
constexpr Block kept_coupling(const Kept& kept, Index offset) {
  return {{kept_state(kept, offset, 5), kept_state(kept, offset, 10), kept_state(kept, offset, 15),
           kept_state(kept, offset, 20), kept_state(kept, offset, 25)}};
}

/// Solves the systems along direction D by the block Thomas algorithm. The solution replaces the residual, except in
/// the last direction, where it is added to the state.
template <int D>
void solve_blocks(const Flow<NaturalOrdering>& flow, const BlockLines<D>& lines, double time_step) {
  const NaturalOrdering ordering = flow.ordering;
  const Differences differences(ordering.n, time_step);
  const auto eliminate = YOKE_BODY((Index k, Index j, Index i, auto kept, auto u, auto r) {
    const StorageIndex p{k, j, i};
    const auto block = [&](int side) {
      return differences.block(Gas(ordering.load(u, ordering.moved(p, D, side))), D, side);
    };
    const Block lower = block(-1);
    const LuFactors pivot(minus_product(identity() + block(0), lower, kept_coupling(kept, -1)));
    const State y = D == 0 ? time_step * ordering.load(r, p) : ordering.load(r, p);
    const State eliminated = pivot.solve(minus_product(y, lower, kept_state(kept, -1)));
    const Block coupling = pivot.solve(block(1));
    keep_state(kept, eliminated);
    for (int row = 0; row < 5; ++row) keep_state(kept, coupling[row], 5 + 5 * row);
  });
  const auto substitute = YOKE_BODY((Index k, Index j, Index i, auto kept, auto u, auto r) {
    const StorageIndex p{k, j, i};
    const State z = minus_product(kept_state(kept, 0), kept_coupling(kept, 0), kept_state(kept, 1));
    keep_state(kept, z);
    D < 2 ? ordering.store(r, p, z) : ordering.store(u, p, ordering.load(u, p) + z);
  });
  lines.run(eliminate, substitute, write(flow.u).prefetched(), write(flow.r).prefetched());
}

}  // namespace

Outcome run_bt(const grid::Machine& machine, const Problem& problem) {
  const Flow<NaturalOrdering> flow(machine, problem.size);
  const BlockLines<0> along_x(flow.layout, flow.ordering.interior(), 1, 5);
  const BlockLines<1> along_y(flow.layout, flow.ordering.interior(), 1, 5);
  const BlockLines<2> along_z(flow.layout, flow.ordering.interior(), 1, 5);
  return run_factored(flow, problem.iterations, [&] {
    solve_blocks<0>(flow, along_x, problem.time_step);
    solve_blocks<1>(flow, along_y, problem.time_step);
    solve_blocks<2>(flow, along_z, problem.time_step);
  });
}

}  // namespace yoke::npb
