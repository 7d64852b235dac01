// The kernel "npb.run", which runs a whole benchmark on a server, and the encoding of its argument and result.

#include "server_kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/ordering.hpp"

namespace yoke::npb {
namespace {

/// The wire format of a `Problem`. Every bit pattern is a valid object, so the server can read it before checking it.
struct Request {
  std::int64_t size;
  double time_step;
  std::int32_t iterations;
  Benchmark benchmark;
  std::uint8_t large_smoother;
  std::uint16_t unused;
};

/// One number of an `Outcome` in the kernel's result. The first entry is the time in seconds. After it, entries with a
/// name are values, and those without one are counts.
struct ResultEntry {
  std::array<char, 24> name;
  double value;
};

constexpr Kernel<Request, Result<ResultEntry>> whole_benchmark{"npb.run"};
constexpr std::size_t max_result_entries = 16;

Problem problem_of(const Request& request) {
  return {request.benchmark, request.size, request.iterations, request.time_step, request.large_smoother != 0};
}

/// Returns how much scratch memory the benchmark's large arrays need.
std::size_t array_bytes(const Problem& problem) {
  const std::int64_t n = problem.size;
  if (problem.benchmark == Benchmark::ep) return 0;
  if (problem.benchmark != Benchmark::mg) return 3 * sizeof(double) * n * n * 5 * RowStorage(n).pitch;
  std::size_t bytes = sizeof(float) * n * n * n;
  for (std::int64_t side = n; side > 1; side /= 2) bytes += 2 * sizeof(double) * (side + 2) * (side + 2) * (side + 16);
  return bytes;
}

Plan plan_benchmark(Request request) {
  const Problem problem = problem_of(request);
  check(problem);
  constexpr std::size_t overhead_bytes = 1 << 19;
  constexpr std::size_t line_point_bytes = 4096;  // BT keeps 30 numbers for each of 16 lines
  return {.work = std::max(operations(problem), 0.0),
          .max_threads = any_threads,
          .scratch_bytes = array_bytes(problem) + overhead_bytes,
          .scratch_bytes_per_thread = line_point_bytes * (problem.size + 4),
          .result_size = max_result_entries};
}

void run_benchmark(Team& team, Request request, Result<ResultEntry> result) {
  const Outcome outcome = run(grid::Machine(team), problem_of(request));
  auto entry = result.elements().begin();
  (entry++)->value = outcome.seconds;
  for (const auto& [name, value] : outcome.values) {
    name.copy(entry->name.data(), entry->name.size());
    (entry++)->value = value;
  }
  for (const std::int64_t count : outcome.counts) (entry++)->value = static_cast<double>(count);
  result.shrink(entry - result.elements().begin());
}

}  // namespace

void register_kernels(Registry& registry) {
  registry.add(whole_benchmark, {.plan = plan_benchmark, .cpu = run_benchmark});
}

Outcome run_as_one_task(const Device& device, const Problem& problem) {
  const Request request{problem.size, problem.time_step, problem.iterations, problem.benchmark,
                        static_cast<std::uint8_t>(problem.large_smoother)};
  const std::vector<ResultEntry> entries = device.submit(whole_benchmark, request).get();
  Outcome outcome{entries.at(0).value};
  for (const auto& [name, value] : std::span(entries).subspan(1)) {
    if (name[0] == 0) {
      outcome.counts.push_back(std::llround(value));
    } else {
      outcome.values.push_back({{name.begin(), std::ranges::find(name, 0)}, value});
    }
  }
  return outcome;
}

}  // namespace yoke::npb
