#include <fmt/format.h>

#include <array>
#include <sstream>

#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/race.hpp"
#include "yoke/device.hpp"

namespace yoke::bench {
namespace {

/// In the order that `time_tasks` prints them.
enum Measure { round_trip, throughput, efficiency, idle_cpu, measure_count };

struct Entrant {
  double median(Measure measure) const { return Figure::of(samples[measure]).median; }

  std::string runtime;
  unsigned workers;
  std::array<std::vector<double>, measure_count> samples{};
};

void print_measure(std::span<const Entrant> entrants, Measure measure, std::string_view title, std::string_view unit) {
  print_heading(title);
  for (const Entrant& entrant : entrants) {
    print_figure(fmt::format("{}, {} worker{}", entrant.runtime, entrant.workers, entrant.workers == 1 ? "" : "s"),
                 Figure::of(entrant.samples[measure]), unit);
  }
}

}  // namespace

void bench_tasks() {
  if (open().info().threads < 2) return print_heading("The task benchmarks need two cores.");
  // StarPU's idle workers spin, so on two cores it may do better with one. It is judged by its better figure.
  std::array entrants{Entrant{"yoke", 2}, Entrant{"StarPU", 1}, Entrant{"StarPU", 2}, Entrant{"oneTBB", 2},
                      Entrant{"OpenMP", 2}};
  for (int round = 0; round < 9; ++round) {
    for (Entrant& entrant : entrants) {
      std::istringstream figures(
          run_program({"time_tasks", entrant.runtime, std::to_string(entrant.workers)}, Cores::all).output);
      for (std::vector<double>& samples : entrant.samples) figures >> samples.emplace_back();
    }
  }
  const Entrant& ours = entrants[0];
  const auto starpu_over_ours = [&](Measure measure) -> std::pair<double, double> {
    return std::minmax(ratio(entrants[1].samples[measure], ours.samples[measure]),
                       ratio(entrants[2].samples[measure], ours.samples[measure]));
  };
  print_measure(entrants, round_trip, "An empty task, run by a worker and waited for", "us");
  print_verdict("against StarPU", starpu_over_ours(round_trip).first, "x", Bound::at_least, 9);
  print_measure(entrants, throughput,
                "Independent empty tasks from one thread (in oneTBB and OpenMP it runs some itself)", "M/s");
  print_verdict("against StarPU", 1 / starpu_over_ours(throughput).second, "x", Bound::at_least, 8);
  print_measure(entrants, efficiency, "The part of two cores that goes to tasks of 5 us", "%");
  print_verdict("yoke", ours.median(efficiency), "%", Bound::at_least, 85);
  print_measure(entrants, idle_cpu, "The part of one core that an idle runtime takes", "%");
  print_verdict("yoke", ours.median(idle_cpu), "%", Bound::at_most, 1);
}

}  // namespace yoke::bench
