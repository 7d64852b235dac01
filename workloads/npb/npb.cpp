#include "yoke/npb/npb.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/benchmarks.hpp"
#include "server_kernel.hpp"

namespace yoke::npb {
namespace {

void check_range(std::string_view what, std::int64_t value, std::int64_t min, std::int64_t max) {
  if (value < min || value > max)
    throw InvalidArgument(fmt::format("{} is {}; it must be from {} to {}", what, value, min, max));
}

}  // namespace

void check(const Problem& problem) {
  check_range("the benchmark's number", static_cast<int>(problem.benchmark), 0, static_cast<int>(Benchmark::lu));
  check_range("the number of iterations", problem.iterations, 0, INT32_MAX);
  if (problem.benchmark == Benchmark::ep) return check_range("EP's size", problem.size, 12, 43);
  check_range("the size", problem.size, problem.benchmark == Benchmark::mg ? 4 : 6, 1 << 14);
  if (problem.benchmark == Benchmark::mg) {
    if (std::has_single_bit(static_cast<std::uint64_t>(problem.size))) return;
    throw InvalidArgument(fmt::format("MG's size is {}; it must be a power of two", problem.size));
  }
  if (!std::isfinite(problem.time_step) || problem.time_step <= 0) {
    throw InvalidArgument(fmt::format("the time step is {}; it must be positive and finite", problem.time_step));
  }
}

Outcome run(const grid::Machine& machine, const Problem& problem) {
  const auto remote =
      std::ranges::find_if(machine.devices(), [](const Device& device) { return device.info().is_remote; });
  machine.together([&] {
    check(problem);
    if (remote == machine.devices().end() || (machine.shares().size() == 1 && machine.ranks() == 1)) return;
    throw InvalidArgument(
        fmt::format("{} is a server's device, which takes a benchmark only as a whole; name it alone, or use mpirun to "
                    "join machines",
                    remote->info().name));
  });
  if (remote != machine.devices().end()) return run_as_one_task(*remote, problem);
  constexpr std::array runs{run_ep, run_mg, run_bt, run_sp, run_lu};
  return runs.at(static_cast<std::size_t>(problem.benchmark))(machine, problem);
}

double operations(const Problem& problem) {
  const auto n = static_cast<double>(problem.size);
  const auto each_iteration = [&](double cubic, double quadratic, double linear, double constant) {
    return problem.iterations * (((cubic * n + quadratic) * n + linear) * n + constant);
  };
  switch (problem.benchmark) {
    case Benchmark::ep: return std::exp2(n + 1);
    case Benchmark::mg: return each_iteration(58, 0, 0, 0);
    case Benchmark::bt: return each_iteration(3478.8, -17655.7, 28023.7, 0);
    case Benchmark::sp: return each_iteration(881.174, -4683.91, 11484.5, -19272.4);
    default: return each_iteration(1984.77, -10923.3, 27770.9, -144010);
  }
}

grid::Machine balanced(const grid::Machine& machine, const Problem& problem) {
  // The trial takes at most some tens of milliseconds on one core. That is long enough to show whether a core is shared
  // with other work.
  const std::int64_t max_size = problem.benchmark == Benchmark::ep ? 26 : problem.benchmark == Benchmark::mg ? 128 : 64;
  Problem trial = problem;
  trial.size = std::min(problem.size, max_size);
  trial.iterations = 4;
  return machine.measured([&](const grid::Machine& alone) { return 1 / run(alone, trial).seconds; });
}

}  // namespace yoke::npb
