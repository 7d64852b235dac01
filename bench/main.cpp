// Benchmarks yoke against other libraries, and saves the figures to bench.json in the build folder.
// Usage: yoke_bench [NAME...]

#include <fmt/format.h>
#include <fmt/os.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <vector>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "support/instruction_set.hpp"
#include "support/timing.hpp"
#include "yoke/device.hpp"

namespace yoke::bench {
namespace {

struct Benchmark {
  std::string_view name;
  void (*run)();
};

constexpr std::array benchmarks{Benchmark{"long", bench_long_pairs},
                                Benchmark{"search", bench_protein_search},
                                Benchmark{"short", bench_short_pairs},
                                Benchmark{"huge", bench_huge_pair},
                                Benchmark{"similar", bench_similar_pairs},
                                Benchmark{"megabase", bench_megabase_pairs},
                                Benchmark{"edit", bench_unit_costs},
                                Benchmark{"divergence", bench_divergence},
                                Benchmark{"reads", bench_reads_in_genome},
                                Benchmark{"genomes", bench_whole_genomes},
                                Benchmark{"top", bench_top_ten_search},
                                Benchmark{"cigars", bench_protein_cigars},
                                Benchmark{"threads", bench_two_threads},
                                Benchmark{"start", bench_start},
                                Benchmark{"python", bench_python},
                                Benchmark{"tasks", bench_tasks},
                                Benchmark{"transport", bench_transport},
                                Benchmark{"served", bench_served_alignment},
                                Benchmark{"sgemm", bench_sgemm_targets},
                                Benchmark{"crowds", bench_many_clients},
                                Benchmark{"tiles", bench_tiles},
                                Benchmark{"flight", bench_in_flight},
                                Benchmark{"matrix", bench_returned_matrix},
                                Benchmark{"sixty", bench_simulated_cores},
                                Benchmark{"thousand", bench_simulated_pool},
                                Benchmark{"mrbayes", bench_mrbayes},
                                Benchmark{"beast", bench_beast},
                                Benchmark{"fitting", bench_fitting},
                                Benchmark{"traversal", bench_traversals},
                                Benchmark{"heat", bench_heat},
                                Benchmark{"slabs", bench_heat_devices},
                                Benchmark{"halos", bench_stale_halos},
                                Benchmark{"loop", bench_grid_loop},
                                Benchmark{"npb", bench_npb},
                                Benchmark{"ranks", bench_npb_ranks},
                                Benchmark{"simd", bench_npb_simd},
                                Benchmark{"balance", bench_npb_balance},
                                Benchmark{"fortran", bench_fortran},
                                Benchmark{"fortran-npb", bench_fortran_npb},
                                Benchmark{"hydration", bench_hydration},
                                Benchmark{"solvate", bench_solvate},
                                Benchmark{"chains", bench_solvate_cores},
                                Benchmark{"offload", bench_solvate_offload}};

nlohmann::ordered_json json_of(std::string_view benchmark, const ReportedFigure& reported) {
  nlohmann::ordered_json fields{
      {"benchmark", benchmark},          {"heading", reported.heading},      {"name", reported.name},
      {"value", reported.figure.median}, {"spread", reported.figure.spread}, {"unit", reported.unit}};
  if (reported.target) fields.update({{"target", *reported.target}, {"met", reported.is_met}});
  return fields;
}

constexpr const char* report_path = YOKE_PROGRAMS "/../bench.json";

/// Runs one benchmark in a child process, which adds its figures to the report file.
///
/// A program's peak memory includes that of the process that forked it. A fresh child for each benchmark keeps an
/// earlier benchmark's heap out of those measurements.
void run_in_a_child(const Benchmark& benchmark, nlohmann::ordered_json report) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    benchmark.run();
    for (const ReportedFigure& reported : take_reported_figures())
      report["figures"].push_back(json_of(benchmark.name, reported));
    fmt::output_file(report_path).print("{}\n", report.dump(1));
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): as when `main` returns
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
    throw TaskFailed(fmt::format("the part '{}' has failed", benchmark.name));
  }
}

void run_chosen(const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    if (std::ranges::find(benchmarks, name, &Benchmark::name) != benchmarks.end()) continue;
    std::string known;
    for (const Benchmark& benchmark : benchmarks) known += fmt::format(" {}", benchmark.name);
    throw InvalidArgument(fmt::format("'{}' is not one of:{}", name, known));
  }
  const DeviceInfo machine = open().info();
  const std::string widest = widest_instruction_set();
  const char* sequences = has_real_sequences() ? "real" : "simulated";
  fmt::print("{}, {} cores, {}; {} sequences\nEach figure is a median; the spread is half the interquartile range.\n",
             machine.model, machine.threads, widest, sequences);
  nlohmann::ordered_json report{{"version", 1},
                                {"processor", machine.model},
                                {"cores", machine.threads},
                                {"instruction_set", widest},
                                {"sequences", sequences}};
  for (const Benchmark& benchmark : benchmarks) {
    if (!names.empty() && std::ranges::find(names, benchmark.name) == names.end()) continue;
    run_in_a_child(benchmark, report);
    report = nlohmann::ordered_json::parse(std::ifstream(report_path));
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) try {
  yoke::bench::run_chosen({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "yoke_bench: " << error.what() << '\n';
  return 1;
}
