// Times the heat solver on a GPU and on the CPU, and checks that their results agree.

#include <fmt/format.h>

#include <cmath>

#include "gpu/benchmarks.hpp"
#include "support/timing.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::bench {

void bench_gpu_heat(bool toy) {
  const heat::Size size = toy ? heat::Size{6, 5, 4} : heat::Size{800, 400, 600};
  const int steps = toy ? 2 : 96;
  for (const Precision precision : {Precision::single, Precision::full}) {
    print_heading(fmt::format("Heat, {}x{}x{}, {} steps of the 11-point stencil in {}", size.nx, size.ny, size.nz,
                              steps, precision == Precision::single ? "float" : "double"));
    std::vector<double> expected;  // the mean temperature after each round
    std::vector<BenchCase> cases;
    for (const char* device : {"cpu", "cuda:0"}) {
      grid::MachineOptions options{{device}};
      heat::register_kernels(options.device.kernels);
      const auto solver = std::make_shared<heat::Solver>(grid::Machine(options), heat::Problem{size, precision});
      cases.push_back({device, [&expected, solver, steps] {
                         const double seconds = seconds_of([&] { solver->advance(steps); });
                         const double mean = solver->survey().mean;
                         if (std::ssize(expected) < solver->steps_done() / steps) expected.push_back(mean);
                         return RunResult{seconds, {std::abs(mean / expected.back() - 1) < 1e-5 ? 1 : 0}};
                       }});
    }
    const auto cells = static_cast<double>((size.nx - 2) * (size.ny - 2) * (size.nz - 2));
    for (const Timing& timing : time_cases(cases, {1}, toy ? 1 : 5)) print_timing(timing, cells * steps);
  }
}

}  // namespace yoke::bench
