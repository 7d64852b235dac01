// `yoke npb`: runs one of the NAS Parallel Benchmarks, verifies its result, and prints a report.

#include "yoke/npb/npb.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "commands.hpp"
#include "support/flags.hpp"
#include "support/machine_flags.hpp"
#include "support/report.hpp"

namespace yoke::cli {
namespace {

constexpr std::array<std::string_view, 5> benchmark_names{"EP", "MG", "BT", "SP", "LU"};

struct NpbFlags {
  void add_to(CLI::App& command) {
    using enum npb::Benchmark;
    add_choice<npb::Benchmark>(command, "NAME", benchmark, {{"ep", ep}, {"mg", mg}, {"bt", bt}, {"sp", sp}, {"lu", lu}},
                               "The benchmark")
        ->required();
    add_choice<char>(command, "--class", letter, {{"S", 'S'}, {"W", 'W'}, {"A", 'A'}, {"B", 'B'}, {"C", 'C'}},
                     "The problem's size, from the smallest (default: S)");
    report.add_to(command);
    machine.add_to(command);
  }

  npb::Benchmark benchmark{};
  char letter = 'S';
  ReportFlags report;
  MachineFlags machine;
};

Json npb_record(const NpbFlags& flags, const grid::Machine& machine, const npb::Class& standard,
                const npb::Outcome& outcome) {
  const npb::Problem& problem = standard.problem;
  Json record{{"benchmark", benchmark_names[static_cast<std::size_t>(flags.benchmark)]},
              {"class", std::string{flags.letter}},
              {"size", flags.benchmark == npb::Benchmark::ep ? std::vector{std::int64_t{2} << problem.size}
                                                             : std::vector(3, problem.size)},
              {"iterations", problem.iterations},
              {"ranks", machine.ranks()},
              {"shares", std::vector(machine.shares().begin(), machine.shares().end())},
              {"seconds", outcome.seconds},
              {"mops", npb::operations(problem) / 1e6 / outcome.seconds},
              {"verified", standard.verifies(outcome)},
              {"expected", standard.values}};
  for (const npb::Value& value : outcome.values) {
    record["names"].push_back(value.name);
    record["values"].push_back(value.value);
  }
  if (!outcome.counts.empty()) record["counts"] = outcome.counts;
  return record;
}

std::string npb_text(const Json& record) {
  std::string text = fmt::format("NAS Parallel Benchmark {}, class {}\n\n", record["benchmark"].get<std::string>(),
                                 record["class"].get<std::string>());
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:16}{}\n", name, value);
  };
  add("Size", fmt::format("{}", fmt::join(record["size"].get<std::vector<std::int64_t>>(), " x ")));
  if (record["iterations"] > 0) add("Iterations", record["iterations"].dump());
  add("Ranks", record["ranks"].dump());
  add("Device shares", fmt::format("{:.3g}", fmt::join(record["shares"].get<std::vector<double>>(), " ")));
  add("Time in seconds", fmt::format("{:.4f}", record["seconds"].get<double>()));
  add("Mop/s total", fmt::format("{:.2f}", record["mops"].get<double>()));
  if (record.contains("counts"))
    add("Counts", fmt::format("{}", fmt::join(record["counts"].get<std::vector<std::int64_t>>(), " ")));
  text += fmt::format("\n{:16}{:>21}{:>21}{:>16}\n", "Value", "computed", "expected", "relative error");
  for (std::size_t index = 0; index < record["values"].size(); ++index) {
    const double computed = record["values"][index];
    const double expected = record["expected"][index];
    add(record["names"][index].get<std::string>(),
        fmt::format("{:21.13e}{:21.13e}{:16.1e}", computed, expected, std::abs(computed / expected - 1)));
  }
  text += '\n';
  add("Verification", record["verified"] ? "SUCCESSFUL" : "UNSUCCESSFUL");
  return text;
}

void run_npb(const NpbFlags& flags, const grid::Machine& given) {
  std::optional<OutputFile> output;
  given.together([&] {
    if (given.rank() == 0) output.emplace(flags.report.path);
  });
  const npb::Class standard = npb::Class::of(flags.benchmark, flags.letter);
  const grid::Machine machine = flags.machine.balances ? npb::balanced(given, standard.problem) : given;
  const npb::Outcome outcome = npb::run(machine, standard.problem);
  if (!output) return;
  const Json record = npb_record(flags, machine, standard, outcome);
  output->write(flags.report.json ? flags.report.format(record) : npb_text(record));
  output->commit();
  if (!standard.verifies(outcome)) throw TaskFailed("the verification has failed");
}

}  // namespace

void add_npb_command(CLI::App& program) {
  const auto flags = std::make_shared<NpbFlags>();
  CLI::App& command = *program.add_subcommand("npb", "Run and verify one of the NAS Parallel Benchmarks");
  flags->add_to(command);
  command.callback([flags] {
    check_distinct(std::array{flags->report.path, flags->machine.devices.trace_path}, {});
    work_on_machine(flags->machine,
                    [&](const grid::Machine& machine, OutputErrors& /*errors*/) { run_npb(*flags, machine); });
  });
}

}  // namespace yoke::cli
