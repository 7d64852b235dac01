// The MG benchmark: multigrid V-cycles for Poisson's equation on a periodic cube. In the residual and the smoother,
// each point of a loop computes two neighbouring rows, because their stencils share most of their loads.

#include <cmath>

#include "kernels/benchmarks.hpp"
#include "kernels/random.hpp"

namespace yoke::npb {
namespace {

using grid::Index;
using Cube = grid::Array<double, 3>;
/// The right-hand side. Its values are -1, 0 or 1, which floats hold exactly with half the memory traffic of doubles.
using Charges = grid::Array<float, 3>;

constexpr RandomState mg_seed = 314159265;
constexpr grid::Prefetch in_pairs{.rows = 2};
constexpr grid::Prefetch stencil_in_pairs{.planes_ahead = 1, .rows = 2};

/// The 27 values of a 3 x 3 x 3 stencil, summed in four groups: the centre, and its face, edge and corner neighbours.
struct StencilSums {
  template <class View>
  constexpr StencilSums(const View& g, Index k, Index j, Index i) : centre(g(k, j, i)) {
    const auto along_z = [&](Index dj, Index di) { return g(k - 1, j + dj, i + di) + g(k + 1, j + dj, i + di); };
    const auto beside = [&](Index di) { return along_z(0, di) + (g(k, j - 1, i + di) + g(k, j + 1, i + di)); };
    const auto diagonal = [&](Index di) { return along_z(-1, di) + along_z(1, di); };
    faces = beside(0) + (g(k, j, i - 1) + g(k, j, i + 1));
    edges = diagonal(0) + (beside(-1) + beside(1));
    corners = diagonal(-1) + diagonal(1);
  }

  constexpr double laplacian() const { return -8.0 / 3 * centre + 1.0 / 6 * edges + 1.0 / 12 * corners; }
  constexpr double restricted() const { return centre / 2 + faces / 4 + edges / 8 + corners / 16; }
  constexpr double smoothed(const std::array<double, 3>& w) const {
    return w[0] * centre + w[1] * faces + w[2] * edges;
  }

  double centre;
  double faces = 0;
  double edges = 0;
  double corners = 0;
};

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
void set_residual(const Cube& r, const Source& f, const Cube& u) {
  const auto body = YOKE_BODY((Index k, Index pair, Index i, auto out, auto source, auto in) {
    const double even = source(k, 2 * pair, i) - StencilSums(in, k, 2 * pair, i).laplacian();
    const double odd = source(k, 2 * pair + 1, i) - StencilSums(in, k, 2 * pair + 1, i).laplacian();
    out(k, 2 * pair, i) = even;
    out(k, 2 * pair + 1, i) = odd;
  });
  pairs_of_rows(r).run(body, write(r).prefetched(in_pairs), read(f).prefetched(in_pairs),
                       read(u).prefetched(stencil_in_pairs));
  r.renew_shadows();
}

/// Sets u = old_weight u + S r, where S is the smoother.
void smooth(const Cube& u, double old_weight, const std::array<double, 3>& weights, const Cube& r) {
  const auto body = YOKE_BODY((Index k, Index pair, Index i, auto out, auto in) {
    const double even = old_weight * out(k, 2 * pair, i) + StencilSums(in, k, 2 * pair, i).smoothed(weights);
    const double odd = old_weight * out(k, 2 * pair + 1, i) + StencilSums(in, k, 2 * pair + 1, i).smoothed(weights);
    out(k, 2 * pair, i) = even;
    out(k, 2 * pair + 1, i) = odd;
  });
  pairs_of_rows(u).run(body, write(u).prefetched(in_pairs), read(r).prefetched(stencil_in_pairs));
  u.renew_shadows();
}

/// Sets coarse = P fine, where P is the restriction.
void restrict_to(const Cube& coarse, const Cube& fine) {
  const auto body = YOKE_BODY((Index k, Index j, Index i, auto out, auto in) {
    out(k, j, i) = StencilSums(in, 2 * k + 1, 2 * j + 1, 2 * i + 1).restricted();
  });
  grid::Loop(coarse.layout())
      .run(body, write(coarse), read(fine).prefetched({.planes_ahead = 1, .rows = 2, .planes = 2}));
  coarse.renew_shadows();
}

/// Sets fine = old_weight fine + Q coarse, where Q is trilinear interpolation. Each point of the loop computes the
/// 2 x 2 points of one fine plane that belong to one coarse row and column.
void prolong_to(const Cube& fine, double old_weight, const Cube& coarse) {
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
  grid::Loop(fine.layout(), coarse.box().with(0, 0, fine.box().end[0]))
      .run(body, write(fine).prefetched(in_pairs), read(coarse));
  fine.renew_shadows();
}

template <class T>
void clear(const grid::Array<T, 3>& cube) {
  grid::Loop(cube.layout()).run(YOKE_BODY((Index k, Index j, Index i, auto out) { out(k, j, i) = 0; }), write(cube));
  cube.renew_shadows();
}

double norm_of(const Cube& r) {
  double squares = 0;
  const auto body = YOKE_BODY((Index k, Index pair, Index i, auto in, auto sum) {
    sum.take(in(k, 2 * pair, i) * in(k, 2 * pair, i) + in(k, 2 * pair + 1, i) * in(k, 2 * pair + 1, i));
  });
  pairs_of_rows(r).run(body, read(r), grid::sum(squares));
  return std::sqrt(squares / static_cast<double>(r.box().size()));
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

void v_cycle(const std::vector<Level>& levels, const Charges& f, const std::array<double, 3>& smoother) {
  for (std::size_t level = 1; level < levels.size(); ++level) restrict_to(levels[level].r, levels[level - 1].r);
  smooth(levels.back().u, 0, smoother, levels.back().r);
  for (std::size_t level = levels.size() - 1; level-- > 0;) {
    const auto& [u, r] = levels[level];
    prolong_to(u, level == 0 ? 1 : 0, levels[level + 1].u);
    level == 0 ? set_residual(r, f, u) : set_residual(r, r, u);
    smooth(u, 1, smoother, r);
  }
  set_residual(levels[0].r, f, levels[0].u);
}

}  // namespace

Outcome run_mg(const grid::Machine& machine, const Problem& problem) {
  const auto smoother =
      problem.large_smoother ? std::array{-3.0 / 17, 1.0 / 33, -1.0 / 61} : std::array{-3.0 / 8, 1.0 / 32, -1.0 / 64};
  const grid::Layout<3> layout(machine, {problem.size, problem.size, problem.size});
  const std::vector<Level> levels = levels_below(layout);
  const auto& [u, r] = levels[0];
  const Charges f(layout);
  clear(f);  // the OS maps all unwritten memory to one page, which would make reading it unfairly fast
  place_charges(f);
  set_residual(r, f, u);
  v_cycle(levels, f, smoother);
  clear(u);
  u.wait();

  const Stopwatch stopwatch(machine);
  set_residual(r, f, u);
  norm_of(r);
  for (int iteration = 0; iteration < problem.iterations; ++iteration) v_cycle(levels, f, smoother);
  const double norm = norm_of(r);
  return {stopwatch.seconds(), {{"residual_norm", norm}}};
}

}  // namespace yoke::npb
