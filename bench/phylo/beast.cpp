// Times the calls that Debian's BEAST makes to BEAGLE, and to yoke's drop-in replacement for it, on BEAST's own
// benchmarks.

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// Returns the number that follows the last occurrence of `label`.
double number_after(const std::string& output, std::string_view label) {
  const std::size_t found = output.rfind(label);
  if (found == std::string::npos) throw std::runtime_error(fmt::format("BEAST did not print '{}'", label));
  return std::stod(output.substr(found + label.size()));
}

void time_beast(const char* name, int steps, double target, const std::filesystem::path& folder) {
  print_heading(fmt::format("BEAST's {}, {} steps, time inside the library", name, steps));
  const auto make_case = [&](const char* library, const std::string& path) {
    const std::string script = fmt::format(
        "zcat /usr/share/doc/beast-mcmc/examples/Benchmarks/{0}.xml.gz |"
        R"( sed -E 's/(chainLength|logEvery)="[0-9]+"/\1="{1}"/' > run.xml;)"
        "LD_PRELOAD='{2}' LD_LIBRARY_PATH='{3}' beast-mcmc -seed 1 -overwrite -beagle run.xml 2>&1",
        name, steps, YOKE_CALL_TIMER, path);
    return BenchCase{library, [=] {
                       const ProcessRun run = run_program(
                           {"/usr/bin/env", "-C", folder, "YOKE_DEVICES=cpu", "sh", "-c", script}, Cores::all);
                       const double posterior = number_after(run.output, fmt::format("\n{}\t", steps));
                       return RunResult{number_after(run.output, "Seconds inside the library:"),
                                        {static_cast<std::int32_t>(std::lround(100 * posterior))}};
                     }};
  };
  const std::array cases{make_case("BEAGLE", ""), make_case("yoke", std::filesystem::path(YOKE_DROP_IN).parent_path())};
  const std::vector<Timing> timings = time_cases_for(cases, 100);
  for (const Timing& timing : timings) print_figure(timing.name, Figure::of(timing.seconds), "s");
  print_target_check("over BEAGLE's", ratio(timings[1].seconds, timings[0].seconds), "x", Bound::at_most, target);
}

}  // namespace

void bench_beast() {
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / fmt::format("yoke-beast-{}", getpid());
  std::filesystem::create_directory(folder);
  time_beast("benchmark1", 10'000, 0.7, folder);
  time_beast("benchmark2", 10'000, 1, folder);
  std::filesystem::remove_all(folder);
}

}  // namespace yoke::bench
