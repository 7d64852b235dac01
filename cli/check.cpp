// `yoke check`: runs every tool on the chosen devices, compares the answers with the CPU's, and prints a short report.

#include <fmt/format.h>
#include <sys/utsname.h>

#include "check/runner.hpp"
#include "commands.hpp"
#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "support/progress_bar.hpp"
#include "support/report.hpp"
#include "yoke/units.hpp"

namespace yoke::cli {
namespace {

struct CheckFlags {
  DeviceFlags devices;
  ReportFlags report;
  double seconds = 30;
};

/// Sends numbers to the first device, copies them there, and fetches them again.
CheckJob transfer_job(int size) {
  CheckAnswer numbers((std::size_t{1} << (10 + 4 * size)) + 3);
  for (std::size_t index = 0; index < numbers.size(); ++index)
    numbers[index] = static_cast<double>(index * index % 1009);
  return {format_bytes(numbers.size() * sizeof(double)),
          [numbers](const Pool& devices) {
            const Device& device = devices.devices()[0];
            const Buffer<double> copy = device.allocate<double>(numbers.size());
            device.copy(device.upload(numbers), copy);
            return device.download(copy).get();
          },
          numbers};
}

std::vector<Check> all_checks() {
  std::vector<Check> checks{{"transfers", 4, 16, transfer_job}};
  for (const auto of_tool : {alignment_checks, likelihood_checks, heat_checks, solvation_checks, npb_checks})
    std::ranges::move(of_tool(), std::back_inserter(checks));
  return checks;
}

std::string system_name() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} on {}", system.sysname, system.release, system.machine);
}

Json record_of(const Check& check, const CheckResult& result) {
  return {{"check", check.name},
          {"result", std::array{"ok", "FAILED", "skipped"}[static_cast<std::size_t>(result.verdict)]},
          {"sizes", result.sizes},
          {"largest", result.size},
          {"seconds", result.seconds},
          {"cpu_seconds", result.cpu_seconds},
          {"problem", result.problem}};
}

std::string check_text(const Json& report) {
  const auto text_of = [](const Json& value) { return value.get<std::string>(); };
  std::string text = fmt::format("yoke {}, {}\nCompared with {}\n", text_of(report["yoke"]), text_of(report["system"]),
                                 text_of(report["cpu"]));
  for (const Json& device : report["devices"]) {
    text += fmt::format("\n{}: {}\n{:20}{:9}{:7}{:24}{:>9}{:>9}\n", text_of(device["name"]),
                        text_of(device["description"]), "check", "result", "sizes", "largest", "ms", "CPU ms");
    for (const Json& row : device["checks"]) {
      text += fmt::format("{:20}{}", text_of(row["check"]), text_of(row["result"]));
      if (row["sizes"] > 0) {
        text += fmt::format("{:{}}{:<7}{:24}{:9.1f}{:9.1f}", "", 9 - text_of(row["result"]).size(),
                            row["sizes"].get<int>(), text_of(row["largest"]), 1e3 * row["seconds"].get<double>(),
                            1e3 * row["cpu_seconds"].get<double>());
      }
      text += text_of(row["problem"]).empty() ? "\n" : fmt::format("\n    {}\n", text_of(row["problem"]));
    }
  }
  return text + (report["failed"] == 0 ? "\nAll answers agree.\n" : "");
}

std::string description_of(const Device& device) {
  const DeviceInfo info = device.info();
  return fmt::format("{}, {} {}, {}", info.model, info.threads, info.kind == DeviceKind::cuda ? "streams" : "threads",
                     format_bytes(info.memory_bytes));
}

void check_devices(const CheckFlags& flags, OpenDevices& devices) {
  OutputFile output(flags.report.path);
  DeviceOptions options;
  register_all_kernels(options.kernels);
  const Device cpu = open("cpu", options);
  Json report{{"version", 1},
              {"yoke", YOKE_VERSION},
              {"system", system_name()},
              {"cpu", description_of(cpu)},
              {"devices", Json::array()}};
  std::vector<Pool> targets;
  for (const Device& device : devices.pool().devices()) {
    targets.emplace_back(device);
    report["devices"].push_back({{"name", device.info().name}, {"description", description_of(device)}});
  }
  if (targets.size() > 1) {
    targets.push_back(devices.pool());
    report["devices"].push_back({{"name", "together"}, {"description", "all of those devices"}});
  }

  const std::vector<Check> checks = all_checks();
  ProgressBar bar(true);
  int failed = 0;
  for (std::size_t index = 0; index < checks.size(); ++index) {
    if (bar.due()) bar.draw(static_cast<double>(index) / static_cast<double>(checks.size()), checks[index].name);
    const double seconds = (flags.seconds - bar.elapsed_seconds()) / static_cast<double>(checks.size() - index);
    const std::vector<CheckResult> results = run_check(checks[index], targets, cpu, seconds);
    for (std::size_t target = 0; target < targets.size(); ++target) {
      report["devices"][target]["checks"].push_back(record_of(checks[index], results[target]));
      failed += results[target].verdict == CheckResult::Verdict::failed ? 1 : 0;
    }
  }
  bar.clear();
  report["failed"] = failed;
  output.write(flags.report.json ? flags.report.format(report) : check_text(report));
  devices.finish({&output});
  if (failed > 0)
    throw TaskFailed(fmt::format("{} of the checks failed; please add this output to a bug report", failed));
}

}  // namespace

void add_check_command(CLI::App& program) {
  const auto flags = std::make_shared<CheckFlags>();
  CLI::App& command = *program.add_subcommand(
      "check", "Run every tool on the chosen devices, or all of this machine's, and check the answers");
  flags->devices.default_specs = local_devices;
  add_positive(command, "--seconds", flags->seconds, "About how long to take; more allows larger jobs (default: 30)")
      ->type_name("S");
  flags->report.add_to(command);
  flags->devices.add_to(command);
  command.callback([flags] {
    check_distinct(std::array{flags->report.path, flags->devices.trace_path}, {});
    work_on_devices(flags->devices, [&](OpenDevices& devices) { check_devices(*flags, devices); });
  });
}

}  // namespace yoke::cli
