// Times the NAS benchmarks of class B on the CPU and on a GPU, and checks that both give the same result.

#include <fmt/format.h>

#include <cmath>

#include "gpu/benchmarks.hpp"
#include "support/timing.hpp"
#include "yoke/npb/npb.hpp"

namespace yoke::bench {

void bench_gpu_npb(bool toy) {
  print_heading("NAS benchmarks, class B");
  constexpr std::array names{"EP", "MG", "BT", "SP", "LU"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    npb::Problem problem = npb::Class::of(static_cast<npb::Benchmark>(index), 'B').problem;
    if (toy) problem = {problem.benchmark, index == 0 ? 12 : 8, 1, 0.01};
    std::optional<double> expected;
    for (const char* device : {"cpu", "cuda:0"}) {
      const npb::Outcome outcome = npb::run(grid::Machine({{device}}), problem);
      expected = expected.value_or(outcome.values[0].value);
      if (!(std::abs(outcome.values[0].value / *expected - 1) < 1e-8))
        throw TaskFailed(fmt::format("{} is wrong on {}", names[index], device));
      fmt::print("  {} on {:8} {:9.3f} s\n", names[index], device, outcome.seconds);
    }
  }
}

}  // namespace yoke::bench
