// Times the same stencil loop under OpenMP and as a `grid::Loop`, to measure the grid's overhead.

#include <fmt/format.h>

#include <cmath>

#include "benchmarks.hpp"
#include "heat/with_openmp.hpp"
#include "support/timing.hpp"
#include "yoke/grid.hpp"

namespace yoke::bench {
namespace {

template <class Real>
void compare_plain_loop(const char* precision) {
  constexpr int steps = 8;
  print_heading(
      fmt::format("A plain loop, 400x400x300, {} steps of the 11-point stencil in {}, all cores", steps, precision));
  const grid::Layout<3> layout(grid::Machine({.devices = {"cpu"}}), {heat_nz, heat_ny, heat_nx});
  grid::Array<Real, 3> now(layout);
  grid::Array<Real, 3> next(layout);
  grid::Loop(layout).run(
      [](auto z, auto y, auto x, auto u, auto v) {
        const bool is_cold = z % (heat_nz - 1) == 0 || y % (heat_ny - 1) == 0;
        u(z, y, x) = v(z, y, x) = x % (heat_nx - 1) == 0 ? 150 : is_cold ? 70 : 10;
      },
      write(now), write(next));
  const grid::Loop interior(layout, layout.box().inner());
  const auto advance = [&] {
    for (int step = 0; step < steps; ++step, std::swap(now, next)) {
      interior.run(
          [](auto z, auto y, auto x, auto u, auto v) {
            v(z, y, x) =
                Real(0.19) * u(z, y, x) +
                Real(0.09) * (u(z, y, x - 1) + u(z, y, x + 1) + u(z, y - 1, x) + u(z, y + 1, x)) +
                Real(0.0675) * (u(z, y - 1, x - 1) + u(z, y - 1, x + 1) + u(z, y + 1, x - 1) + u(z, y + 1, x + 1)) +
                Real(0.09) * (u(z - 1, y, x) + u(z + 1, y, x));
          },
          read(now), write(next));
    }
    now.wait();
  };

  OpenMpHeat<Real> openmp;
  const std::array cases{BenchCase{"OpenMP",
                                   [&] {
                                     return RunResult{seconds_of([&] { openmp.advance(steps, 0); }), {1}};
                                   }},
                         BenchCase{"yoke::grid", [&] {
                                     const double expected_mean = openmp.mean();
                                     rest_openmp();
                                     const double seconds = seconds_of(advance);
                                     double total = 0;
                                     interior.run(
                                         [](auto z, auto y, auto x, auto u, auto sum) { sum.take(u(z, y, x)); },
                                         read(now), grid::sum(total));
                                     const double error = std::abs(total / heat_cells / expected_mean - 1);
                                     return RunResult{seconds, {error < (sizeof(Real) == 4 ? 1e-5 : 1e-10)}};
                                   }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 21);
  for (const Timing& timing : timings) print_timing(timing, heat_cells * steps);
  print_target_check("time against OpenMP's", ratio(timings[1].seconds, timings[0].seconds), "x", Bound::at_most, 1.05);
}

}  // namespace

void bench_grid_loop() {
  compare_plain_loop<float>("float");
  compare_plain_loop<double>("double");
}

}  // namespace yoke::bench
