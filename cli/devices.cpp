// `yoke devices`: prints each device's name, kind, threads, memory and model.

#include "commands.hpp"
#include "support/device_flags.hpp"
#include "support/report.hpp"

namespace yoke::cli {
namespace {

struct DevicesFlags {
  DeviceFlags devices;
  ReportFlags report;
};

void list_devices(const DevicesFlags& flags, OpenDevices& devices) {
  OutputFile output(flags.report.path);
  Json records = Json::array();
  for (const Device& device : devices.pool().devices()) {
    const DeviceInfo info = device.info();
    records.push_back({{"name", info.name},
                       {"kind", info.kind == DeviceKind::cuda ? "cuda" : "cpu"},
                       {"threads", info.threads},
                       {"memory_bytes", info.memory_bytes},
                       {"pinned_cores", info.cores},
                       {"model", info.model}});
  }
  output.write(flags.report.format("devices", records));
  devices.finish({&output});
}

}  // namespace

void add_devices_command(CLI::App& program) {
  const auto flags = std::make_shared<DevicesFlags>();
  CLI::App& command = *program.add_subcommand("devices", "List the chosen devices, or all of this machine's");
  flags->devices.default_specs = local_devices;
  flags->report.add_to(command);
  flags->devices.add_to(command);
  command.callback(
      [flags] { work_on_devices(flags->devices, [&](OpenDevices& devices) { list_devices(*flags, devices); }); });
}

}  // namespace yoke::cli
