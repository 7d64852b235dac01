// `yoke status`: asks servers for their clients, memory and waiting tasks, and prints them as tables or JSON.

#include "commands.hpp"
#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "support/report.hpp"

namespace yoke::cli {
namespace {

struct StatusFlags {
  DeviceFlags devices;
  ReportFlags report;
};

/// The status of several devices, as three lists of flat records: by device, by client, and by group of tasks.
struct StatusTables {
  void add(const Device& device) {
    const std::string name = device.info().name;
    const DeviceStatus status = device.status();
    devices.push_back({{"device", name},
                       {"clients", status.other_clients.size()},
                       {"queued", status.queued},
                       {"running", status.running},
                       {"memory_used_bytes", status.memory_used_bytes},
                       {"memory_peak_bytes", status.memory_peak_bytes},
                       {"memory_bytes", status.memory_bytes}});
    for (const ClientStatus& client : status.other_clients) {
      clients.push_back({{"device", name},
                         {"client", client.name},
                         {"queued", client.queued},
                         {"running", client.running},
                         {"memory_used_bytes", client.memory_used_bytes}});
      for (const TaskGroup& group : client.tasks) {
        tasks.push_back({{"device", name},
                         {"client", client.name},
                         {"kernel", group.kernel},
                         {"tasks", group.count},
                         {"state", group.state}});
      }
    }
  }

  /// Returns the totals over all devices, followed by the three lists.
  Json as_one_record() const {
    Json record;
    for (const char* key : {"clients", "queued", "running", "memory_used_bytes"}) {
      std::size_t sum = 0;
      for (const Json& device : devices) sum += device[key].get<std::size_t>();
      record[key] = sum;
    }
    record.update({{"by_device", devices}, {"by_client", clients}, {"by_task", tasks}});
    return record;
  }

  Json devices = Json::array();
  Json clients = Json::array();
  Json tasks = Json::array();
};

void show_status(const StatusFlags& flags) {
  // The default device would be created by this process, so it would always be idle.
  if (flags.devices.specs.empty() && flags.devices.chosen_specs() == std::vector<std::string>{"cpu"}) {
    throw UsageError("name a server with --device unix:PATH or --device tcp://HOST:PORT");
  }
  OutputFile output(flags.report.path);
  OpenDevices devices(flags.devices);
  StatusTables tables;
  for (const Device& device : devices.pool().devices()) tables.add(device);

  if (flags.report.json) {
    output.write(flags.report.format(tables.as_one_record()));
  } else {
    output.write(flags.report.format("", tables.devices));
    for (const Json* details : {&tables.clients, &tables.tasks}) {
      if (!details->empty()) output.write('\n' + flags.report.format("", *details));
    }
  }
  devices.finish({&output});
}

}  // namespace

void add_status_command(CLI::App& program) {
  const auto flags = std::make_shared<StatusFlags>();
  CLI::App& command =
      *program.add_subcommand("status", "Show a server's clients, memory and queue, and why tasks wait");
  flags->report.add_to(command);
  flags->devices.timeout_seconds = 5;
  flags->devices.add_to(command);
  command.callback([flags] { show_status(*flags); });
}

}  // namespace yoke::cli
