// Times programs that `yoke fc` has compiled against OpenMP, and times the translator itself.

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "benchmarks.hpp"
#include "npb/programs.hpp"
#include "support/process.hpp"
#include "translator/translator.hpp"

namespace yoke::bench {
namespace {

/// Compiles a source of the project into a folder of its own, and returns the program.
std::string compiled(const std::string& compiler, const std::string& source, const std::string& name,
                     const std::string& option = "-O3") {
  const std::filesystem::path folder = std::filesystem::path(YOKE_PROGRAMS).parent_path() / "bench" / "fortran" / name;
  std::filesystem::create_directories(folder);
  run_program({compiler, "-O3", "-march=native", option, "-J", folder, fmt::format("{}/{}", YOKE_SOURCE_DIR, source),
               "-o", folder / name},
              Cores::all);
  return folder / name;
}

/// The answer is the last change of Jacobi's iteration, which is the same in any order.
BenchCase jacobi_case(const std::string& name, const std::string& program, int edge, int steps) {
  return {name, [=] {
            std::istringstream output(
                run_program({program, std::to_string(edge), std::to_string(steps)}, Cores::all).output);
            std::array<double, 4> numbers{};
            for (double& number : numbers) output >> number;
            return RunResult{numbers[3], {static_cast<std::int32_t>(std::lround(1e6 * std::log(numbers[0])))}};
          }};
}

void bench_jacobi() {
  print_heading("Jacobi in Fortran, all cores");
  const std::string source = "bench/dvmh/jacobi_timing.f90";
  const std::string with_openmp = compiled(find_on_path("gfortran"), source, "jacobi_openmp", "-fopenmp");
  const std::string with_yoke = compiled("yoke-fc", source, "jacobi");
  for (const auto& [edge, steps, target] : {std::tuple{200, 32, 1.05}, {40, 4000, 1.25}}) {
    const std::array cases{jacobi_case(fmt::format("{}^3, OpenMP", edge), with_openmp, edge, steps),
                           jacobi_case(fmt::format("{}^3, yoke fc", edge), with_yoke, edge, steps)};
    const std::vector<Timing> timings = time_cases(cases, cases[0].run().answer, 11);
    for (const Timing& timing : timings) print_figure(timing.name, Figure::of(timing.seconds), "s");
    print_target_check(fmt::format("{}^3, against OpenMP's time", edge), ratio(timings[1].seconds, timings[0].seconds),
                       "x", Bound::at_most, target);
  }
}

void bench_translation() {
  print_heading("Translating Fortran-DVMH, for cores and GPUs");
  std::ostringstream program;
  program << std::ifstream(YOKE_SOURCE_DIR "/workloads/dvmh/tests/programs/clauses.f90").rdbuf();
  std::string source;
  while (std::ranges::count(source, '\n') < 10'000) source += program.str();
  const auto no_file = [](const std::string&) { return std::optional<dvmh::FileContents>(); };
  std::vector<double> seconds;
  while (seconds.size() < 5) {
    seconds.push_back(seconds_of([&] {
      dvmh::translate({"long.f90", source}, {{}, {}, true, no_file, no_file}).fortran->text(false, true);
    }));
  }
  print_target_check("10,000 lines", Figure::of(seconds).median, "s", Bound::at_most, 1);
}

}  // namespace

void bench_fortran() {
  bench_jacobi();
  bench_translation();
}

void bench_fortran_npb() {
  const std::optional<NpbSpeedups> speedups =
      compare_with_nasa("NAS benchmarks in Fortran-DVMH, class A, all cores", [](const std::string& name) {
        return std::vector<std::string>{compiled("yoke-fc", fmt::format("examples/dvmh/npb/{}.f90", name), name), "A"};
      });
  if (!speedups) return;
  print_target_check("geometric mean", speedups->geometric_mean, "x", Bound::at_least, 1);
  print_target_check("the longest time against NASA's", 1 / speedups->least, "x", Bound::at_most, 1.3);
}

}  // namespace yoke::bench
