// Times whole runs of MrBayes with its default settings, on BEAGLE and on yoke's drop-in replacement for it.

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "mrbayes_files.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// One analysis to run. `target` is the speed-up over BEAGLE that it should reach.
struct MrBayesCase {
  const char* alignment;
  const char* type;
  const char* model;
  int generations;
  double target;
};

void time_mrbayes(const MrBayesCase& analysis, const std::filesystem::path& folder) {
  print_heading(fmt::format("MrBayes on {}, {} generations, whole process", analysis.alignment, analysis.generations));
  std::ofstream(folder / "run.nex") << beagle::mrbayes_input(
      phylo::read_alignment(test_data() / "phylo" / analysis.alignment), analysis.type, "", analysis.model,
      analysis.generations);
  std::optional<double> first_start;
  // Chains in single precision may diverge. So a run counts as correct if it starts at the same likelihood as the first
  // run, and reports the intended library.
  const auto make_case = [&](const char* name, const std::string& libraries, const char* implementation, Cores cores) {
    return BenchCase{
        name, [=, &first_start] {
          const ProcessRun run = run_program(
              {"/usr/bin/env", "-C", folder, "YOKE_DEVICES=cpu", "LD_LIBRARY_PATH=" + libraries, "mb", "run.nex"},
              cores);
          std::ostringstream samples;
          samples << std::ifstream(folder / "out.p").rdbuf();
          const double start = beagle::sampled_likelihoods(samples.str()).at(0);
          first_start = first_start.value_or(start);
          const bool uses_it = run.output.find(std::string("Impl Name : ") + implementation) != std::string::npos;
          return RunResult{run.seconds, {uses_it && std::abs(start / *first_start - 1) < 1e-5}, run.peak_megabytes};
        }};
  };
  const std::string drop_in = std::filesystem::path(YOKE_DROP_IN).parent_path();
  const std::array cases{make_case("BEAGLE", "", "CPU", Cores::all), make_case("yoke", drop_in, "yoke", Cores::all),
                         make_case("yoke on one core", drop_in, "yoke", Cores::one)};
  const std::vector<Timing> timings = time_cases(cases, {1}, 5);
  for (const Timing& timing : timings) {
    print_figure(timing.name, Figure::of(timing.seconds), "s", fmt::format(" {:6.0f} MB", timing.peak_megabytes));
  }
  print_target_check("against BEAGLE", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least,
                     analysis.target);
  print_target_check("on one core", ratio(timings[0].seconds, timings[2].seconds), "x", Bound::at_least,
                     analysis.target);
}

}  // namespace

void bench_mrbayes() {
  if (!std::filesystem::exists(test_data() / "phylo"))
    return print_heading("MrBayes is left out: it needs YOKE_TEST_DATA");
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("yoke-mrbayes-{}", getpid());
  std::filesystem::create_directory(folder);
  time_mrbayes({"sim20.nex", "dna", "lset nst=6 rates=gamma", 5000, 2}, folder);
  time_mrbayes({"protein37.phy", "protein", "prset aamodelpr=fixed(wag); lset rates=gamma", 5000, 3}, folder);
  time_mrbayes({"primates.nex", "dna", "lset nst=6 rates=gamma", 5000, 1.5}, folder);
  std::filesystem::remove_all(folder);
}

}  // namespace yoke::bench
