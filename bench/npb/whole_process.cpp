// Times `yoke npb` as a whole process: against NASA's OpenMP programs, and with MPI ranks against threads.

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "benchmarks.hpp"
#include "npb/programs.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

constexpr std::array npb_names{"ep", "mg", "bt", "sp", "lu"};

/// Runs a benchmark program and parses its report. NASA's programs and `yoke npb` use the same words for the time and
/// the verification.
BenchCase npb_program(const std::string& name, const std::vector<std::string>& command) {
  return {name, [command] {
            const ProcessRun run = run_program(command, Cores::all);
            const std::size_t time = run.output.find_first_of("0123456789", run.output.find("Time in seconds"));
            const bool verified = run.output.find(" SUCCESSFUL") != std::string::npos && time != std::string::npos;
            return RunResult{verified ? std::stod(run.output.substr(time)) : 0, {verified ? 1 : 0}, run.peak_megabytes};
          }};
}

/// Returns how often to repeat a benchmark. The short ones are repeated more often.
int rounds_for(std::string_view name) { return name == "mg" ? 9 : name == "ep" ? 5 : 3; }

void print_npb_timing(const Timing& timing) {
  print_figure(timing.name, Figure::of(timing.seconds), "s", fmt::format(" {:6.0f} MB", timing.peak_megabytes));
}

}  // namespace

std::optional<NpbSpeedups> compare_with_nasa(
    std::string_view heading, const std::function<std::vector<std::string>(const std::string&)>& command_of) {
  const char* folder = secure_getenv("YOKE_NPB");
  print_heading(folder ? heading : "SKIPPED: for NASA's OpenMP programs, such as bt.A.x, give their folder as NPB=");
  if (!folder) return std::nullopt;
  double product = 1;
  double min_speedup = INFINITY;
  double max_memory_ratio = 0;
  for (const char* name : npb_names) {
    const std::array cases{
        npb_program(fmt::format("{}, NASA's", name), {std::filesystem::absolute(folder) / fmt::format("{}.A.x", name)}),
        npb_program(fmt::format("{}, yoke", name), command_of(name))};
    const std::vector<Timing> timings = time_cases(cases, {1}, rounds_for(name));
    for (const Timing& timing : timings) print_npb_timing(timing);
    const double speedup = ratio(timings[0].seconds, timings[1].seconds);
    print_figure(fmt::format("{}, their ratio", name), {speedup}, "x");
    product *= speedup;
    min_speedup = std::min(min_speedup, speedup);
    if (name != npb_names[0])
      max_memory_ratio = std::max(max_memory_ratio, timings[1].peak_megabytes / timings[0].peak_megabytes);
  }
  return NpbSpeedups{std::pow(product, 1.0 / npb_names.size()), min_speedup, max_memory_ratio};
}

void bench_npb() {
  const std::optional<NpbSpeedups> speedups =
      compare_with_nasa("NAS benchmarks, class A, all cores", [](const std::string& name) {
        return std::vector<std::string>{"yoke", "npb", name, "--class", "A", "--device", "cpu"};
      });
  if (!speedups) return;
  print_target_check("geometric mean", speedups->geometric_mean, "x", Bound::at_least, 2);
  print_target_check("the least", speedups->least, "x", Bound::at_least, 1.1);
  print_target_check("the most memory against NASA's, but for EP, which has no data", speedups->most_memory, "x",
                     Bound::at_most, 1.3);
}

void bench_npb_ranks() {
  if (std::string_view(YOKE_MPIRUN).empty()) return print_heading("SKIPPED: this build has no MPI");
  print_heading("NAS benchmarks, class A: two threads, and two ranks of one");
  double worst = 0;
  for (const char* name : npb_names) {
    const std::array cases{
        npb_program(fmt::format("{}, threads", name),
                    {"yoke", "npb", name, "--class", "A", "--device", "cpu", "--threads", "2"}),
        npb_program(fmt::format("{}, ranks", name), {YOKE_MPIRUN, "--allow-run-as-root", "--oversubscribe", "--bind-to",
                                                     "none", "-n", "2", std::string(YOKE_PROGRAMS) + "/yoke", "npb",
                                                     name, "--class", "A", "--device", "cpu", "--threads", "1"})};
    const std::vector<Timing> timings = time_cases(cases, {1}, rounds_for(name));
    for (const Timing& timing : timings) print_figure(timing.name, Figure::of(timing.seconds), "s");
    worst = std::max(worst, ratio(timings[1].seconds, timings[0].seconds));
  }
  print_target_check("ranks' time against threads', at worst", worst, "x", Bound::at_most, 1.2);
}

}  // namespace yoke::bench
