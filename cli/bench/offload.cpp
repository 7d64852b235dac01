// `yoke bench sgemm` and `yoke bench stream`: measure the throughput of one device while many clients offload to it.

#include <unistd.h>

#include <filesystem>

#include "bench/client_group.hpp"
#include "bench/subcommands.hpp"
#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "support/report.hpp"
#include "yoke/server.hpp"

namespace yoke::cli {
namespace {

/// The options that both subcommands take.
struct OffloadFlags {
  void add_to(CLI::App& command, std::int64_t max_size, const std::string& size_help) {
    command.add_option("--size", size, size_help)->transform(whole_number(1, max_size))->type_name("N");
    command.add_option("--clients", clients, "Each makes one call after another, on data of its own (default: 2)")
        ->transform(whole_number(1, ClientGroup::max_clients))
        ->type_name("N");
    command.add_flag("--processes", in_processes,
                     "Make the clients processes, which reach the device through a server");
    command
        .add_option("--sent", sent_percent, "How much of each array travels with each call (default: 0, all resident)")
        ->transform(whole_number(0, 100))
        ->type_name("PERCENT");
    add_positive(command, "--seconds", seconds, "How long to measure (default: 1)")->type_name("S");
    command.footer(
        "concurrency         0 if calls took turns, and 1 if all clients always had one under way\n"
        "kernel_concurrency  the same for the time in which their kernels ran");
    report.add_to(command);
    devices.add_to(command);
  }

  Operation operation = Operation::sgemm;
  std::size_t size = 0;
  unsigned clients = 2;
  bool in_processes = false;
  unsigned sent_percent = 0;
  double seconds = 1;
  DeviceFlags devices;
  ReportFlags report;
};

/// Returns the concurrency as Wende et al. (2014) define it: 0 if on average one call is in progress, and 1 if every
/// client always has one.
double concurrency(double in_progress, unsigned clients) {
  return clients == 1 ? 0 : std::max(0.0, (in_progress - 1) / (clients - 1));
}

Json offload_report(const OffloadFlags& flags, const Device& device, double work, const ClientGroup::Rates& rates) {
  const bool is_sgemm = flags.operation == Operation::sgemm;
  return {{"device", device.info().name},
          {"kernel", kernel_of(flags.operation).name.substr(std::size("bench"))},
          {"size", flags.size},
          {"clients", flags.clients},
          {"processes", flags.in_processes},
          {"sent_percent", flags.sent_percent},
          {is_sgemm ? "gflops" : "gb_per_second", rates.calls * work / 1e9},
          {"concurrency", concurrency(rates.offloads, flags.clients)},
          {"kernel_concurrency", concurrency(rates.kernels, flags.clients)}};
}

void measure_offloads(const OffloadFlags& flags) {
  if (flags.seconds > 86'400) throw UsageError("--seconds can be a day at most");
  const OffloadProblem problem(flags.operation, flags.size, flags.sent_percent);
  const std::string spec = flags.devices.chosen_specs().front();
  const bool needs_server = flags.in_processes && !is_remote(spec);
  const std::string own_server =
      "unix:" + std::string(std::filesystem::temp_directory_path() / fmt::format("yoke-bench-{}.sock", getpid()));
  ClientGroup clients(problem, flags.clients);
  if (flags.in_processes) {
    clients.start_processes(
        [&] { return open(needs_server ? own_server : spec, {.key_file = flags.devices.key_file}); });
  }

  OutputFile output(flags.report.path);
  DeviceFlags chosen = flags.devices;
  if (needs_server) chosen.pinning = chosen.pinning.value_or(Pinning::scatter_compact);
  OpenDevices devices(chosen);
  const Device& device = devices.only();
  std::optional<Server> server;
  if (needs_server) server.emplace(std::span(&device, 1), ServerOptions{.addresses = {own_server}});
  const std::vector<char> blas =
      flags.operation == Operation::sgemm ? device.run(blas_name_kernel()) : std::vector<char>();
  if (!flags.in_processes) clients.start_threads(device);

  Json record = offload_report(flags, device, problem.work(), clients.measure(flags.seconds));
  if (!blas.empty()) record["blas"] = std::string(blas.begin(), std::ranges::find(blas, '\0'));
  output.write(flags.report.format(record));
  devices.finish({&output});
}

}  // namespace

void add_sgemm(CLI::App& command) {
  const auto flags = std::make_shared<OffloadFlags>(OffloadFlags{Operation::sgemm, 512});
  flags->add_to(command, max_matrix_side, "The side of the matrices (default: 512)");
  command.callback([flags] { measure_offloads(*flags); });
}

void add_stream(CLI::App& command) {
  const auto flags = std::make_shared<OffloadFlags>(OffloadFlags{Operation::triad, 1 << 22});
  add_choice<Operation>(command, "--kernel", flags->operation, {{"copy", Operation::copy}, {"triad", Operation::triad}},
                        "c = a, or c = a + 3 b (default: triad)");
  flags->add_to(command, 1 << 30, "The floats in each array (default: 4194304)");
  command.callback([flags] { measure_offloads(*flags); });
}

}  // namespace yoke::cli
