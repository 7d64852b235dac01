// Times whole runs of MrBayes with its default settings, on BEAGLE and on yoke's drop-in replacement for it.

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "mrbayes_files.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// One analysis to run. `target` is the speed-up over BEAGLE that it should reach.
struct MrBayesCase {
  const char* title;
  const char* alignment;
  const char* type;
  std::string model;
  int generations;
  double target;
  bool has_one_chain = true;  ///< Otherwise it has the default, 2 runs of 4 chains.
};

/// Returns the commands that cut the primates' 898 sites into 30 partitions, each with its own model.
std::string small_partitions() {
  std::string commands;
  std::string names;
  for (int i = 0; i < 30; ++i) {
    commands += fmt::format("charset p{}={}-{};\n", i, 29 * i + 1, i == 29 ? 898 : 29 * (i + 1));
    names += fmt::format("{}p{}", i == 0 ? ':' : ',', i);
  }
  return commands + "partition p=30" + names +
         "; set partition=p; lset applyto=(all) nst=6 rates=gamma;"
         "unlink revmat=(all) statefreq=(all) shape=(all); prset applyto=(all) ratepr=variable";
}

/// Runs MrBayes in several subfolders of one folder. Chains in single precision may diverge. So a run counts as correct
/// if it starts at the same likelihood as the first run, and reports the intended library.
class MrBayesRuns {
 public:
  MrBayesRuns(const MrBayesCase& analysis, std::filesystem::path folder)
      : folder_(std::move(folder)), samples_(analysis.has_one_chain ? "out.p" : "out.run1.p") {
    const std::string input =
        beagle::mrbayes_input(phylo::read_alignment(test_data() / "phylo" / analysis.alignment), analysis.type, "",
                              analysis.model, analysis.generations, analysis.has_one_chain ? "nruns=1 nchains=1" : "");
    for (unsigned copy = 0; copy < cores; ++copy) {
      std::filesystem::create_directories(folder_ / std::to_string(copy));
      std::ofstream(folder_ / std::to_string(copy) / "run.nex") << input;
    }
  }

  /// Runs `copies` processes at once, and times the last to end.
  RunResult run(bool on_yoke, Cores allowed, unsigned copies) {
    const std::string libraries = on_yoke ? std::filesystem::path(YOKE_DROP_IN).parent_path() : "";
    const ProcessRun done = run_program(
        {"/usr/bin/env", "-C", folder_, "YOKE_DEVICES=cpu", "LD_LIBRARY_PATH=" + libraries, "sh", "-c",
         fmt::format("for copy in $(seq 1 {}); do (cd $copy; mb run.nex > log) & done; cd 0; mb run.nex && wait",
                     copies - 1)},
        allowed);
    std::ostringstream samples;
    samples << std::ifstream(folder_ / "0" / samples_).rdbuf();
    const double start = beagle::sampled_likelihoods(samples.str()).at(0);
    first_start_ = first_start_.value_or(start);
    const bool uses_it = done.output.find(on_yoke ? "Impl Name : yoke" : "Impl Name : CPU") != std::string::npos;
    return {done.seconds, {uses_it && std::abs(start / *first_start_ - 1) < 1e-5 ? 1 : 0}, done.peak_megabytes};
  }

  const unsigned cores = std::thread::hardware_concurrency();

 private:
  std::filesystem::path folder_;
  std::string samples_;
  std::optional<double> first_start_;
};

void time_mrbayes(const MrBayesCase& analysis, const std::filesystem::path& folder) {
  print_heading(fmt::format("MrBayes on {}, {} generations, whole process", analysis.title, analysis.generations));
  MrBayesRuns runs(analysis, folder);
  const std::array cases{
      BenchCase{"BEAGLE", [&] { return runs.run(false, Cores::all, 1); }},
      BenchCase{"yoke", [&] { return runs.run(true, Cores::all, 1); }},
      BenchCase{"yoke on one core", [&] { return runs.run(true, Cores::one, 1); }},
      BenchCase{"BEAGLE, a run for each core", [&] { return runs.run(false, Cores::all, runs.cores); }},
      BenchCase{"yoke, a run for each core", [&] { return runs.run(true, Cores::all, runs.cores); }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 3);
  for (const Timing& timing : timings) {
    print_figure(timing.name, Figure::of(timing.seconds), "s", fmt::format(" {:6.0f} MB", timing.peak_megabytes));
  }
  print_target_check("against BEAGLE", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least,
                     analysis.target);
  print_target_check("on one core", ratio(timings[0].seconds, timings[2].seconds), "x", Bound::at_least, 1);
  print_target_check("with a run for each core", ratio(timings[3].seconds, timings[4].seconds), "x", Bound::at_least,
                     1);
}

}  // namespace

void bench_mrbayes() {
  if (!std::filesystem::exists(test_data() / "phylo"))
    return print_heading("MrBayes is left out: it needs YOKE_TEST_DATA");
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("yoke-mrbayes-{}", getpid());
  const char* gtr = "lset nst=6 rates=gamma";
  time_mrbayes({"sim20, 8 chains", "sim20.nex", "dna", gtr, 1000, 2.5, false}, folder);
  time_mrbayes({"30 partitions, 8 chains", "primates.nex", "dna", small_partitions(), 3000, 1.2, false}, folder);
  time_mrbayes({"sim20", "sim20.nex", "dna", gtr, 5000, 2}, folder);
  time_mrbayes({"protein37", "protein37.phy", "protein", "prset aamodelpr=fixed(wag); lset rates=gamma", 2000, 3},
               folder);
  time_mrbayes({"primates", "primates.nex", "dna", gtr, 20'000, 1.5}, folder);
  std::filesystem::remove_all(folder);
}

}  // namespace yoke::bench
