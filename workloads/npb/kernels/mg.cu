// The MG benchmark: multigrid V-cycles for Poisson's equation on a periodic cube. In the residual and the smoother,
// each point of a loop computes two neighbouring rows, because their stencils share most of their loads.

#include <cmath>
#include <utility>

#include "kernels/benchmarks.hpp"
#include "kernels/random.hpp"

namespace yoke::npb {
namespace {

using grid::Index;
using grid::LoopChain;
using Cube = grid::Array<double, 3>;
/// The right-hand side. Its values are -1, 0 or 1, which floats hold exactly with half the memory traffic of doubles.
using Charges = grid::Array<float, 3>;

constexpr RandomState mg_seed = 314159265;
constexpr grid::Prefetch in_pairs{.rows = 2};
constexpr grid::Prefetch stencil_in_pairs{.planes_ahead = 1, .rows = 2};

/// The nine values of a 3 x 3 x 3 stencil that have one last index, summed by their distance from the middle one.
struct Section {
  template <class View>
  constexpr Section(const View& g, Index k, Index j, Index i) : middle(g(k, j, i)) {
    const auto along_z = [&](Index dj) { return g(k - 1, j + dj, i) + g(k + 1, j + dj, i); };
    beside = along_z(0) + (g(k, j - 1, i) + g(k, j + 1, i));
    diagonal = along_z(-1) + along_z(1);
  }

  double middle;
  double beside = 0;
  double diagonal = 0;
};

/// Adds up a stencil in one row of a pair. Each section has two terms: one for its own point, and one for its
/// neighbours.
template <class Partials>
constexpr double sum_of(const Partials& terms, Index row) {
  return terms(0, 2 * row) + (terms(-1, 2 * row + 1) + terms(1, 2 * row + 1));
}

Cube cube_on(const grid::Layout<3>& layout) {
  // On the large levels, shadows as wide as a vector keep the rows aligned.
  return Cube(layout,
              {.width = {1, 1, layout.box().extent(2) < 128 ? 1 : 8}, .corners = true, .periodic = {true, true, true}});
}

grid::Loop<3> pairs_of_rows(const Cube& cube) {
  return {cube.layout(), cube.box().with(1, 0, cube.box().extent(1) / 2)};
}

/// Sets r = f - A u, where A is the discrete Laplacian.
template <class Source>
void set_residual(LoopChain& chain, const Cube& r, const Source& f, const Cube& u) {
  const auto sections = YOKE_BODY((Index k, Index pair, Index i, auto terms, auto /*out*/, auto /*source*/, auto in) {
    const Section even(in, k, 2 * pair, i);
    const Section odd(in, k, 2 * pair + 1, i);
    terms(0, 0) = -8.0 / 3 * even.middle + 1.0 / 6 * even.diagonal;
    terms(0, 1) = 1.0 / 6 * even.beside + 1.0 / 12 * even.diagonal;
    terms(0, 2) = -8.0 / 3 * odd.middle + 1.0 / 6 * odd.diagonal;
    terms(0, 3) = 1.0 / 6 * odd.beside + 1.0 / 12 * odd.diagonal;
  });
  const auto sums = YOKE_BODY((Index k, Index pair, Index i, auto terms, auto out, auto source, auto /*in*/) {
    out(k, 2 * pair, i) = source(k, 2 * pair, i) - sum_of(terms, 0);
    out(k, 2 * pair + 1, i) = source(k, 2 * pair + 1, i) - sum_of(terms, 1);
  });
  chain.add(pairs_of_rows(r), grid::staged<3, double, 4>(sections, sums), write(r).pointwise().prefetched(in_pairs),
            read(f).pointwise().prefetched(in_pairs), read(u).prefetched(stencil_in_pairs));
  chain.renew_shadows(r);
}

/// Sets u = old_weight u + S r, where S is the smoother. Its weights are those of the centre, the faces and the edges.
void smooth(LoopChain& chain, const Cube& u, double old_weight, const std::array<double, 3>& weights, const Cube& r) {
  const auto sections = YOKE_BODY((Index k, Index pair, Index i, auto terms, auto /*out*/, auto in) {
    const Section even(in, k, 2 * pair, i);
    const Section odd(in, k, 2 * pair + 1, i);
    terms(0, 0) = weights[0] * even.middle + weights[1] * even.beside + weights[2] * even.diagonal;
    terms(0, 1) = weights[1] * even.middle + weights[2] * even.beside;
    terms(0, 2) = weights[0] * odd.middle + weights[1] * odd.beside + weights[2] * odd.diagonal;
    terms(0, 3) = weights[1] * odd.middle + weights[2] * odd.beside;
  });
  const auto sums = YOKE_BODY((Index k, Index pair, Index i, auto terms, auto out, auto /*in*/) {
    out(k, 2 * pair, i) = old_weight * out(k, 2 * pair, i) + sum_of(terms, 0);
    out(k, 2 * pair + 1, i) = old_weight * out(k, 2 * pair + 1, i) + sum_of(terms, 1);
  });
  chain.add(pairs_of_rows(u), grid::staged<3, double, 4>(sections, sums), write(u).pointwise().prefetched(in_pairs),
            read(r).prefetched(stencil_in_pairs));
  chain.renew_shadows(u);
}

/// Sets coarse = P fine, where P is the restriction.
void restrict_to(LoopChain& chain, const Cube& coarse, const Cube& fine) {
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto out, auto in) {
    const auto weighted = [&](Index di) {
      const Section section(in, 2 * k + 1, 2 * j + 1, 2 * i + 1 + di);
      return section.middle / 2 + section.beside / 4 + section.diagonal / 8;
    };
    out(k, j, i) = weighted(0) + (weighted(-1) + weighted(1)) / 2;
  });
  chain.add(grid::Loop(coarse.layout()), body, write(coarse).pointwise(),
            read(fine).prefetched({.planes_ahead = 1, .rows = 2, .planes = 2}));
  chain.renew_shadows(coarse);
}

/// Sets fine = old_weight fine + Q coarse, where Q is trilinear interpolation. Each point of the loop computes the
/// 2 x 2 points of one fine plane that belong to one coarse row and column.
void prolong_to(LoopChain& chain, const Cube& fine, double old_weight, const Cube& coarse) {
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto out, auto in) {
    const auto in_plane = [&](Index dj, Index di) {
      return (in((k + 1) / 2 - 1, j + dj, i + di) + in(k / 2, j + dj, i + di)) / 2;
    };
    const std::array odd_row{in_plane(0, -1), in_plane(0, 0)};
    const std::array even_row{(in_plane(-1, -1) + odd_row[0]) / 2, (in_plane(-1, 0) + odd_row[1]) / 2};
    for (Index odd = 0; odd < 2; ++odd) {
      const auto [left, own] = odd == 1 ? odd_row : even_row;
      out(k, 2 * j + odd, 2 * i) = old_weight * out(k, 2 * j + odd, 2 * i) + (left + own) / 2;
      out(k, 2 * j + odd, 2 * i + 1) = old_weight * out(k, 2 * j + odd, 2 * i + 1) + own;
    }
  });
  chain.add(grid::Loop(fine.layout(), coarse.box().with(0, 0, fine.box().end[0])), body,
            write(fine).pointwise().prefetched(in_pairs), read(coarse));
  chain.renew_shadows(fine);
}

template <class T>
void clear(const grid::Array<T, 3>& cube) {
  grid::Loop(cube.layout()).run(YOKE_BODY((Index k, Index j, Index i, auto out) { out(k, j, i) = 0; }), write(cube));
  cube.renew_shadows();
}

void add_squares(LoopChain& chain, double& squares, const Cube& r) {
  const auto body = YOKE_BODY((Index k, Index pair, Index i, auto in, auto sum) {
    sum.take(in(k, 2 * pair, i) * in(k, 2 * pair, i) + in(k, 2 * pair + 1, i) * in(k, 2 * pair + 1, i));
  });
  chain.add(pairs_of_rows(r), body, read(r).pointwise(), grid::sum(squares));
}

/// Draws a random number for each point. Sets `f` to +1 at the ten largest and to -1 at the ten smallest.
void place_charges(const Charges& f) {
  const grid::Machine& machine = f.layout().machine();
  const Index n = f.box().extent(0);
  const std::array jumps{powers_of(machine, power_of(multiplier, n * n), n),
                         powers_of(machine, power_of(multiplier, n), n), powers_of(machine, multiplier, n)};
  constexpr RandomState greatest = ~RandomState{0};
  RandomState below = greatest;
  RandomState above = 0;
  for (int charge = 0; charge < 10; ++charge) {
    const auto body =
        YOKE_BODY((Index k, Index j, Index i, auto by_plane, auto by_row, auto by_point, auto largest, auto smallest) {
          const RandomState random_state = mg_seed * multiplier * by_plane(k) * by_row(j) * by_point(i) << 18;
          largest.take(random_state < below ? random_state : 0);
          smallest.take(random_state > above ? random_state : greatest);
        });
    std::array<grid::Point<3>, 2> locations{};
    below = 0;  // the body has captured the previous bounds by value
    above = greatest;
    grid::Loop(f.layout())
        .run(body, read(jumps[0]), read(jumps[1]), read(jumps[2]), grid::max(below, locations[0]),
             grid::min(above, locations[1]));
    for (int sign = 0; sign < 2; ++sign) {
      const auto [k, j, i] = locations[sign];
      f.write({{k, j, i}, {k + 1, j + 1, i + 1}}, std::array{sign == 0 ? 1.0F : -1.0F});
    }
  }
}

/// The solution or correction, and the residual, on one level of the hierarchy.
struct Level {
  Cube u;
  Cube r;
};

/// Allocates all levels, from the finest down to the one with two points a side.
std::vector<Level> levels_below(grid::Layout<3> layout) {
  std::vector<Level> levels{{cube_on(layout), cube_on(layout)}};
  for (Index n = layout.box().extent(0) / 2; n > 1; n /= 2) {
    layout = layout.aligned({n, n, n}, {{{0, 2, 1}, {1, 2, 1}, {2, 2, 1}}});
    levels.push_back({cube_on(layout), cube_on(layout)});
  }
  return levels;
}

void v_cycle(LoopChain& chain, const std::vector<Level>& levels, const Charges& f,
             const std::array<double, 3>& smoother) {
  for (std::size_t level = 1; level < levels.size(); ++level) restrict_to(chain, levels[level].r, levels[level - 1].r);
  smooth(chain, levels.back().u, 0, smoother, levels.back().r);
  for (std::size_t level = levels.size() - 1; level-- > 0;) {
    const auto& [u, r] = levels[level];
    prolong_to(chain, u, level == 0 ? 1 : 0, levels[level + 1].u);
    level == 0 ? set_residual(chain, r, f, u) : set_residual(chain, r, r, u);
    smooth(chain, u, 1, smoother, r);
  }
  set_residual(chain, levels[0].r, f, levels[0].u);
}

/// Runs V-cycles, and returns the norm of the last residual. The benchmark also asks for that of the first. In a chain,
/// the end of one cycle and the start of the next make a single pass through the finest level.
double solve(const std::vector<Level>& levels, const Charges& f, const std::array<double, 3>& smoother, int cycles) {
  constexpr int max_chained_cycles = 10;
  const auto& [u, r] = levels[0];
  double first_squares = 0;
  double last_squares = 0;
  LoopChain chain;
  set_residual(chain, r, f, u);
  add_squares(chain, first_squares, r);
  for (int cycle = 0; cycle < cycles; ++cycle) {
    if (cycle > 0 && cycle % max_chained_cycles == 0) std::exchange(chain, LoopChain()).run();
    v_cycle(chain, levels, f, smoother);
  }
  add_squares(chain, last_squares, r);
  chain.run();
  return std::sqrt(last_squares / static_cast<double>(r.box().size()));
}

}  // namespace

Outcome run_mg(const grid::Machine& machine, const Problem& problem) {
  const auto smoother =
      problem.large_smoother ? std::array{-3.0 / 17, 1.0 / 33, -1.0 / 61} : std::array{-3.0 / 8, 1.0 / 32, -1.0 / 64};
  const grid::Layout<3> layout(machine, {problem.size, problem.size, problem.size});
  const std::vector<Level> levels = levels_below(layout);
  const Charges f(layout);
  clear(f);  // the OS maps all unwritten memory to one page, which would make reading it unfairly fast
  place_charges(f);
  solve(levels, f, smoother, 1);
  clear(levels[0].u);
  levels[0].u.wait();

  const Stopwatch stopwatch(machine);
  const double norm = solve(levels, f, smoother, problem.iterations);
  return {stopwatch.seconds(), {{"residual_norm", norm}}};
}

}  // namespace yoke::npb
