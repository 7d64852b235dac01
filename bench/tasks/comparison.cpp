// Compares yoke's task overhead with that of StarPU, oneTBB and OpenMP, by running `time_tasks` for each of them.

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"
#include "yoke/device.hpp"

namespace yoke::bench {
namespace {

/// The measurements, in the order in which `time_tasks` prints them.
enum Measure { round_trip, throughput, efficiency, idle_cpu, measure_count };

/// A runtime with a number of workers, and its samples of each measurement.
struct RuntimeSamples {
  double median(Measure measure) const { return Figure::of(samples[measure]).median; }

  std::string runtime;
  unsigned workers;
  std::array<std::vector<double>, measure_count> samples{};
};

void print_measure(std::span<const RuntimeSamples> runtimes, Measure measure, std::string_view title,
                   std::string_view unit) {
  print_heading(title);
  for (const RuntimeSamples& each : runtimes) {
    print_figure(fmt::format("{}, {} worker{}", each.runtime, each.workers, each.workers == 1 ? "" : "s"),
                 Figure::of(each.samples[measure]), unit);
  }
}

}  // namespace

void bench_tasks() {
  if (open().info().threads < 2) return print_heading("The task benchmarks need two cores.");
  // StarPU's idle workers spin, so on two cores it may do better with one worker. Its better figure counts.
  std::array runtimes{RuntimeSamples{"yoke", 2},   RuntimeSamples{"StarPU", 1},
                      RuntimeSamples{"StarPU", 2}, RuntimeSamples{"oneTBB", 2},
                      RuntimeSamples{"OpenMP", 2}, RuntimeSamples{"yoke without batches", 2}};
  for (int round = 0; round < 9; ++round) {
    for (RuntimeSamples& each : runtimes) {
      std::istringstream figures(
          run_program({"time_tasks", each.runtime, std::to_string(each.workers)}, Cores::all).output);
      for (std::vector<double>& samples : each.samples) figures >> samples.emplace_back();
    }
  }
  const RuntimeSamples& ours = runtimes[0];
  const double starpu_over_ours = std::min(ratio(runtimes[1].samples[round_trip], ours.samples[round_trip]),
                                           ratio(runtimes[2].samples[round_trip], ours.samples[round_trip]));
  print_measure(runtimes, round_trip, "An empty task, run by a worker and waited for", "us");
  print_target_check("against StarPU", starpu_over_ours, "x", Bound::at_least, 9);
  print_measure(runtimes, throughput,
                "Independent empty tasks from one thread (in oneTBB and OpenMP it runs some itself)", "M/s");
  print_target_check("against oneTBB", ratio(ours.samples[throughput], runtimes[3].samples[throughput]), "x",
                     Bound::at_least, 1);
  print_measure(runtimes, efficiency, "The part of two cores that goes to tasks of 5 us", "%");
  print_target_check("yoke", ours.median(efficiency), "%", Bound::at_least, 90);
  print_measure(runtimes, idle_cpu, "The part of one core that an idle runtime takes", "%");
  print_target_check("yoke", ours.median(idle_cpu), "%", Bound::at_most, 1);
}

}  // namespace yoke::bench
