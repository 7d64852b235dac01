// Times alignment as a user sees it: from the program's start to its exit, including reading and printing.

#include <fmt/os.h>

#include <future>

#include "align/commands.hpp"
#include "align/inputs.hpp"
#include "align/parasail.hpp"
#include "benchmarks.hpp"
#include "server/server_process.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

/// One alignment job, as the command-line arguments for yoke and for parasail_align.
struct AlignmentCommand {
  BenchCase yoke(std::string name, const Arguments& options = {}, Cores cores = Cores::one,
                 const std::string& device = "cpu") const {
    return program_case(std::move(name),
                        Arguments{"yoke", "align", "--quiet", "--device", device} + files + for_yoke + options, cores);
  }
  BenchCase parasail(const ParasailMethod& method) const {
    return program_case(method.name(),
                        Arguments{"parasail_align"} + files +
                            Arguments{pairing, method.family, std::to_string(method.first_bits)} + for_parasail,
                        Cores::one);
  }
  BenchCase best_parasail(std::initializer_list<const char*> families, const Answer& expected) const {
    std::vector<BenchCase> candidates;
    for (const ParasailMethod& method : parasail_methods(families)) candidates.push_back(parasail(method));
    return fastest_correct(candidates, expected, 1);
  }

  Arguments files;
  std::string pairing;
  Arguments for_yoke;
  Arguments for_parasail;
};

AlignmentCommand pairs_job(const std::string& input, const std::string& mismatch, const std::string& open,
                           const std::string& extend) {
  return {{input_path(input + "_a"), input_path(input + "_b")},
          "pairs",
          {"--pairs", "--match", "2", "--mismatch", mismatch, "--gap-open", open, "--gap-extend", extend},
          {open, extend, "2", mismatch}};
}

AlignmentCommand search_job() {
  return {{input_path("protein_queries"), input_path("protein_db")},
          "all",
          {"--matrix", "BLOSUM62", "--gap-open", "12", "--gap-extend", "1", "--score-only"},
          {"12", "1", "blosum62"}};
}

/// Returns a case that runs `one` in `count` threads at once. Its time is the total divided by `count`.
BenchCase concurrent_case(std::string name, std::size_t count, const BenchCase& one) {
  return {std::move(name), [count, one] {
            std::vector<std::future<RunResult>> runs(count);
            const double seconds = seconds_of([&] {
              for (std::future<RunResult>& run : runs) run = std::async(std::launch::async, one.run);
              for (const std::future<RunResult>& run : runs) run.wait();
            });
            Answer answer = runs[0].get().answer;
            if (!std::all_of(runs.begin() + 1, runs.end(), [&](auto& run) { return run.get().answer == answer; }))
              answer.clear();
            return RunResult{seconds / static_cast<double>(count), answer};
          }};
}

double residues_in(const std::string& input) {
  double residues = 0;
  for (const auto source = align::read_sequences(input_path(input)); const auto sequence = source->next();) {
    residues += static_cast<double>(sequence->letters.size());
  }
  return residues;
}

void compare_long_pairs(const AlignmentCommand& job, double with_avx2, double with_avx512) {
  const Answer expected = job.parasail(parasail_reference()).run().answer;
  const std::array cases{job.best_parasail({"scan", "striped", "diag"}, expected),
                         job.yoke("yoke, scores", {"--score-only"}), job.yoke("yoke, with traceback")};
  const std::vector<Timing> timings = time_cases(cases, expected, 11);
  const double cells = cells_of_pairs(load_input("thesis_a"), load_input("thesis_b"));
  for (const Timing& timing : timings) print_timing(timing, cells);
  print_timing(time_cases(std::array{job.parasail({"trace_scan", 16})}, expected, 1)[0], cells);
  check_against_parasail(timings[0], timings[1], with_avx2, with_avx512);
  print_target_check("traceback's time", ratio(timings[2].seconds, timings[1].seconds), "x", Bound::at_most, 1.5);
  print_target_check("traceback's memory", timings[2].peak_megabytes, " MB", Bound::at_most, 64);
}

}  // namespace

void bench_long_pairs() {
  print_heading("The 56 thesis pairs, +2/-1 with gaps 1/1; one core, whole process");
  compare_long_pairs(pairs_job("thesis", "-1", "1", "1"), 14, 25);
  print_heading("The same pairs, +2/-3 with gaps 5/2");
  compare_long_pairs(pairs_job("thesis", "-3", "5", "2"), 8, 8);
}

void bench_protein_search() {
  print_heading("20 proteins against 5,000, BLOSUM62 with gaps 12/1, all scores; one core, whole process");
  const AlignmentCommand job = search_job();
  const Answer expected = job.parasail(parasail_reference()).run().answer;
  const std::array cases{job.best_parasail({"striped_profile", "scan_profile"}, expected), job.yoke("yoke")};
  const std::vector<Timing> timings = time_cases(cases, expected, 9);
  for (const Timing& timing : timings) print_timing(timing, residues_in("protein_queries") * residues_in("protein_db"));
  print_figure("against parasail", {ratio(timings[0].seconds, timings[1].seconds)}, "x");
}

void bench_huge_pair() {
  print_heading("A simulated pair of 200,000 x 200,000, +2/-3 with gaps 5/2; whole process");
  const AlignmentCommand job = pairs_job("huge", "-3", "5", "2");
  const RunResult reference = job.parasail(parasail_reference()).run();
  const std::array cases{job.yoke("yoke, with traceback, one core"),
                         job.yoke("yoke, with traceback, all cores", {}, Cores::all)};
  const std::vector<Timing> timings = time_cases(cases, reference.answer, 3);
  const double cells = residues_in("huge_a") * residues_in("huge_b");
  print_timing({parasail_reference().name() + ", one run", {reference.seconds}, reference.peak_megabytes}, cells);
  for (const Timing& timing : timings) print_timing(timing, cells);
  print_target_check("memory", std::max(timings[0].peak_megabytes, timings[1].peak_megabytes), " MB", Bound::at_most,
                     256);
}

void bench_served_alignment() {
  const ServerProcess server;
  print_heading("The 56 thesis pairs with traceback, +2/-1 with gaps 1/1; all cores, the client's whole process");
  const AlignmentCommand pairs = pairs_job("thesis", "-1", "1", "1");
  const std::array routes{
      pairs.yoke("embedded", {}, Cores::all),
      pairs.yoke("through a server on the same host", {}, Cores::all, server.unix_address),
      pairs.yoke("through TCP with TLS", {"--key-file", server.key_file()}, Cores::all, server.tcp_address)};
  const std::vector<Timing> by_route = time_cases(routes, pairs.parasail(parasail_reference()).run().answer, 41);
  for (const Timing& timing : by_route)
    print_timing(timing, cells_of_pairs(load_input("thesis_a"), load_input("thesis_b")));
  print_target_check("same host against embedded", ratio(by_route[1].seconds, by_route[0].seconds), "x", Bound::at_most,
                     1.1);
  print_target_check("TCP against embedded", ratio(by_route[2].seconds, by_route[0].seconds), "x", Bound::at_most, 1.1);

  print_heading("The protein search through a server on the same host; the time for each search");
  const BenchCase client = search_job().yoke("one client", {}, Cores::all, server.unix_address);
  const std::vector<Timing> by_clients = time_cases(
      std::array{client, concurrent_case("eight clients at once", 8, client)}, search_job().yoke("").run().answer, 3);
  for (const Timing& timing : by_clients)
    print_timing(timing, residues_in("protein_queries") * residues_in("protein_db"));
  print_target_check("throughput of eight against one", 100 * ratio(by_clients[0].seconds, by_clients[1].seconds), "%",
                     Bound::at_least, 85);
}

void bench_start() {
  print_heading("yoke align on two short sequences, from its start to its exit");
  const std::string path = YOKE_SIMULATED_DATA "/one_short.fa";
  fmt::output_file(path).print(">short\nACGTACGTTAGC\n");
  std::vector<double> milliseconds;
  while (milliseconds.size() < 101) {
    const ProcessRun run = run_program({"yoke", "align", path, path, "--quiet"}, Cores::all);
    if (!run.output.ends_with("\t12=\n")) throw TaskFailed("a sequence does not align with itself: " + run.output);
    milliseconds.push_back(1e3 * run.seconds);
  }
  print_target_check("whole process", Figure::of(milliseconds).median, "ms", Bound::at_most, 30);
}

}  // namespace yoke::bench
