// Benchmarks the heat solver against plain OpenMP loops and on two devices, and measures the error of stale halos.

#include "yoke/heat/solver.hpp"

#include <fmt/format.h>

#include <cmath>

#include "benchmarks.hpp"
#include "heat/with_openmp.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

constexpr int timed_steps = 48;
constexpr int heat_rounds = 11;

/// Returns a solver that has already run enough steps to tune its temporal blocking.
heat::Solver warm_solver(std::vector<std::string> devices, Precision precision, const heat::Schedule& schedule = {}) {
  grid::MachineOptions options{std::move(devices)};
  heat::register_kernels(options.device.kernels);
  heat::Solver solver(grid::Machine(options), {.size = {heat_nx, heat_ny, heat_nz}, .precision = precision}, schedule);
  solver.advance(std::int64_t{2} * timed_steps);
  return solver;
}

const char* name_of(Precision precision) { return precision == Precision::single ? "float" : "double"; }

template <class Real>
void compare_openmp(Precision precision) {
  print_heading(fmt::format("Heat, 400x400x300, {} steps of the 11-point stencil in {}, all cores", timed_steps,
                            name_of(precision)));
  OpenMpHeat<Real> peer;
  std::int64_t best_rows = 0;
  double best_seconds = INFINITY;
  for (int round = 0; round < 2; ++round) {
    for (const std::int64_t rows : {0, 10, 16, 25, 40, 67, 100, 199}) {
      const double seconds = seconds_of([&] { peer.advance(timed_steps / 8, rows); });
      if (seconds < best_seconds) std::tie(best_seconds, best_rows) = std::pair(seconds, rows);
    }
  }
  heat::Solver solver = warm_solver({"cpu"}, precision);
  const std::array cases{BenchCase{fmt::format("OpenMP, blocks of {} rows", best_rows == 0 ? heat_ny - 2 : best_rows),
                                   [&] {
                                     return RunResult{seconds_of([&] { peer.advance(timed_steps, best_rows); }), {1}};
                                   }},
                         BenchCase{"yoke", [&] {
                                     const double expected = peer.mean();
                                     rest_openmp();
                                     const double seconds = seconds_of([&] { solver.advance(timed_steps); });
                                     const double error = std::abs(solver.survey().mean / expected - 1);
                                     return RunResult{seconds, {error < (sizeof(Real) == 4 ? 1e-5 : 1e-10)}};
                                   }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, heat_rounds);
  for (const Timing& timing : timings) print_timing(timing, heat_cells * timed_steps);
  print_target_check("against OpenMP", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least, 2.2);
}

void compare_slabs(Precision precision, const std::vector<std::string>& cores) {
  print_heading(fmt::format("The same in {} on one-core devices", name_of(precision)));
  heat::Solver whole = warm_solver({cores[0]}, precision);
  double expected = 0;
  const auto on_two = [&](const std::string& name, const heat::Schedule& schedule) {
    const auto solver = std::make_shared<heat::Solver>(warm_solver(cores, precision, schedule));
    return BenchCase{name, [&expected, solver, is_exact = schedule.halo == heat::Halo::exact] {
                       const double seconds = seconds_of([&] { solver->advance(timed_steps); });
                       const double error = std::abs(solver->survey().mean / expected - 1);
                       return RunResult{seconds, {error <= (is_exact ? 0 : 0.1)}};
                     }};
  };
  const std::array cases{
      BenchCase{"one device",
                [&] {
                  const double seconds = seconds_of([&] { whole.advance(timed_steps); });
                  expected = whole.survey().mean;
                  return RunResult{seconds, {1}};
                }},
      on_two("two, exact, async", {}),
      on_two("two, exact, barrier", {heat::Strategy::barrier}),
      on_two("two, exact, fork-join", {heat::Strategy::fork_join}),
      on_two("two, stale every 10 steps", {.halo = heat::Halo::stale, .exchange_every = 10}),
      on_two("two, never exchanging", {.halo = heat::Halo::stale, .exchange_every = heat::Schedule::never})};
  const std::vector<Timing> timings = time_cases(cases, {1}, heat_rounds);
  for (const Timing& timing : timings) print_timing(timing, heat_cells * timed_steps);
  print_figure("two devices against one, with no exchange", {ratio(timings[0].seconds, timings.back().seconds)}, "x");
  print_target_check("two devices against one, exactly", ratio(timings[0].seconds, timings[1].seconds), "x",
                     Bound::at_least, 1.9);
}

}  // namespace

void bench_heat() {
  compare_openmp<float>(Precision::single);
  compare_openmp<double>(Precision::full);
}

void bench_heat_devices() {
  const std::vector<unsigned> cores = open("cpu", {.pinning = Pinning::compact}).info().cores;
  if (cores.size() < 2) return print_heading("SKIPPED: two devices need two cores");
  for (const Precision precision : {Precision::single, Precision::full}) {
    compare_slabs(precision, {fmt::format("cpu:{}", cores.front()), fmt::format("cpu:{}", cores.back())});
  }
}

void bench_stale_halos() {
  print_heading("The error of stale halos after 1,000 steps on 128x128x96 (Hernández et al. 2020, Tables 2 and 3)");
  grid::MachineOptions options{{"cpu", "cpu"}, {}, {.threads = 1}};
  heat::register_kernels(options.device.kernels);
  const grid::Machine machine(options);
  for (int contour = 1; contour <= 7; ++contour) {
    heat::Problem problem{.size = {128, 128, 96}};
    problem.set_contour(contour);
    heat::Solver exact(machine, problem);
    exact.advance(1000);
    for (const std::int64_t every : {2, 5, 10, 0}) {
      heat::Solver stale(machine, problem, {.halo = heat::Halo::stale, .exchange_every = every});
      stale.advance(1000);
      print_figure(
          fmt::format("contour {}, {}", contour, every == 0 ? "never exchanged" : fmt::format("every {} steps", every)),
          {stale.deviation_from(exact).ghost}, "%");
    }
  }
}

}  // namespace yoke::bench
