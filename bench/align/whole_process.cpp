// Alignment timed as a user meets it: from the program's start to its exit, reading and printing included.

#include <fmt/os.h>

#include <future>
#include <sstream>

#include "align/inputs.hpp"
#include "align/parasail.hpp"
#include "benchmarks.hpp"
#include "server/served.hpp"
#include "support/process.hpp"
#include "support/race.hpp"

namespace yoke::bench {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// A program that prints a header, and then rows with a score in their third column.
Rival program_rival(std::string name, Words command, Cores cores) {
  return {std::move(name), [command = std::move(command), cores] {
            ProcessRun run = run_program(command, cores);
            Outcome outcome{run.seconds, {}, run.peak_megabytes};
            std::istringstream rows(std::move(run.output));
            for (std::string skipped; std::getline(rows, skipped) >> skipped >> skipped;)
              rows >> outcome.answer.emplace_back();
            return outcome;
          }};
}

/// One job, in the words of both programs.
struct Job {
  Rival yoke(std::string name, const Words& options = {}, Cores cores = Cores::one,
             const std::string& device = "cpu") const {
    return program_rival(std::move(name),
                         Words{"yoke", "align", "--quiet", "--device", device} + files + for_yoke + options, cores);
  }
  Rival parasail(const ParasailMethod& method) const {
    return program_rival(method.name(),
                         Words{"parasail_align"} + files +
                             Words{pairing, method.family, std::to_string(method.first_bits)} + for_parasail,
                         Cores::one);
  }
  Rival best_parasail(std::initializer_list<const char*> families, const Answer& right) const {
    std::vector<Rival> candidates;
    for (const ParasailMethod& method : parasail_methods(families)) candidates.push_back(parasail(method));
    return fastest_correct(candidates, right, 1);
  }

  Words files;
  std::string pairing;
  Words for_yoke;
  Words for_parasail;
};

Job pairs_job(const std::string& input, const std::string& mismatch, const std::string& open,
              const std::string& extend) {
  return {{input_path(input + "_a"), input_path(input + "_b")},
          "pairs",
          {"--pairs", "--match", "2", "--mismatch", mismatch, "--gap-open", open, "--gap-extend", extend},
          {open, extend, "2", mismatch}};
}

Job search_job() {
  return {{input_path("protein_queries"), input_path("protein_db")},
          "all",
          {"--matrix", "BLOSUM62", "--gap-open", "12", "--gap-extend", "1", "--score-only"},
          {"12", "1", "blosum62"}};
}

/// `count` runs of `one` at once. Its time is that of all, divided by the count.
Rival crowd_of(std::string name, std::size_t count, const Rival& one) {
  return {std::move(name), [count, one] {
            std::vector<std::future<Outcome>> runs(count);
            const double seconds = seconds_of([&] {
              for (std::future<Outcome>& run : runs) run = std::async(std::launch::async, one.run);
              for (const std::future<Outcome>& run : runs) run.wait();
            });
            Answer answer = runs[0].get().answer;
            if (!std::all_of(runs.begin() + 1, runs.end(), [&](auto& run) { return run.get().answer == answer; }))
              answer.clear();
            return Outcome{seconds / static_cast<double>(count), answer};
          }};
}

double residues_in(const std::string& input) {
  double residues = 0;
  for (const auto source = align::read_sequences(input_path(input)); const auto sequence = source->next();) {
    residues += static_cast<double>(sequence->letters.size());
  }
  return residues;
}

void race_long_pairs(const Job& job) {
  const Answer right = job.parasail(parasail_reference()).run().answer;
  const std::array rivals{job.best_parasail({"scan", "striped", "diag"}, right),
                          job.yoke("yoke, scores", {"--score-only"}), job.yoke("yoke, with traceback")};
  const std::vector<Standing> standings = race(rivals, right, 11);
  const double cells = cells_of_pairs(load_input("thesis_a"), load_input("thesis_b"));
  for (const Standing& standing : standings) print_standing(standing, cells);
  print_standing(race(std::array{job.parasail({"trace_scan", 16})}, right, 1)[0], cells);
  print_verdict("against parasail", ratio(standings[0].seconds, standings[1].seconds), "x", Bound::at_least, 8);
  print_verdict("traceback's time", ratio(standings[2].seconds, standings[1].seconds), "x", Bound::at_most, 1.5);
  print_verdict("traceback's memory", standings[2].peak_megabytes, " MB", Bound::at_most, 64);
}

}  // namespace

void bench_long_pairs() {
  print_heading("The 56 thesis pairs, +2/-1 with gaps 1/1; one core, whole process");
  race_long_pairs(pairs_job("thesis", "-1", "1", "1"));
  print_heading("The same pairs, +2/-3 with gaps 5/2");
  race_long_pairs(pairs_job("thesis", "-3", "5", "2"));
}

void bench_protein_search() {
  print_heading("20 proteins against 5,000, BLOSUM62 with gaps 12/1, all scores; one core, whole process");
  const Job job = search_job();
  const Answer right = job.parasail(parasail_reference()).run().answer;
  const std::array rivals{job.best_parasail({"striped_profile", "scan_profile"}, right), job.yoke("yoke")};
  const std::vector<Standing> standings = race(rivals, right, 9);
  for (const Standing& standing : standings)
    print_standing(standing, residues_in("protein_queries") * residues_in("protein_db"));
  print_verdict("against parasail", ratio(standings[0].seconds, standings[1].seconds), "x", Bound::at_least, 4);
}

void bench_huge_pair() {
  print_heading("A simulated pair of 200,000 x 200,000, +2/-3 with gaps 5/2; whole process");
  const Job job = pairs_job("huge", "-3", "5", "2");
  const Outcome reference = job.parasail(parasail_reference()).run();
  const std::array rivals{job.yoke("yoke, with traceback, one core"),
                          job.yoke("yoke, with traceback, all cores", {}, Cores::all)};
  const std::vector<Standing> standings = race(rivals, reference.answer, 3);
  const double cells = residues_in("huge_a") * residues_in("huge_b");
  print_standing({parasail_reference().name() + ", one run", {reference.seconds}, reference.peak_megabytes}, cells);
  for (const Standing& standing : standings) print_standing(standing, cells);
  print_verdict("memory", std::max(standings[0].peak_megabytes, standings[1].peak_megabytes), " MB", Bound::at_most,
                256);
}

void bench_served_alignment() {
  const Served server;
  print_heading("The 56 thesis pairs with traceback, +2/-1 with gaps 1/1; all cores, the client's whole process");
  const Job pairs = pairs_job("thesis", "-1", "1", "1");
  const std::array routes{
      pairs.yoke("embedded", {}, Cores::all),
      pairs.yoke("through a server on the same host", {}, Cores::all, server.unix_address),
      pairs.yoke("through TCP with TLS", {"--key-file", server.key_file()}, Cores::all, server.tcp_address)};
  const std::vector<Standing> by_route = race(routes, pairs.parasail(parasail_reference()).run().answer, 41);
  for (const Standing& standing : by_route)
    print_standing(standing, cells_of_pairs(load_input("thesis_a"), load_input("thesis_b")));
  print_verdict("same host against embedded", ratio(by_route[1].seconds, by_route[0].seconds), "x", Bound::at_most,
                1.1);
  print_verdict("TCP against embedded", ratio(by_route[2].seconds, by_route[0].seconds), "x", Bound::at_most, 1.1);

  print_heading("The protein search through a server on the same host; the time for each search");
  const Rival client = search_job().yoke("one client", {}, Cores::all, server.unix_address);
  const std::vector<Standing> by_crowd =
      race(std::array{client, crowd_of("eight clients at once", 8, client)}, search_job().yoke("").run().answer, 3);
  for (const Standing& standing : by_crowd)
    print_standing(standing, residues_in("protein_queries") * residues_in("protein_db"));
  print_verdict("throughput of eight against one", 100 * ratio(by_crowd[0].seconds, by_crowd[1].seconds), "%",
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
  print_verdict("whole process", Figure::of(milliseconds).median, "ms", Bound::at_most, 30);
}

}  // namespace yoke::bench
