// `yoke serve`: offers this machine's devices to clients until a signal arrives, and then lets the clients finish.

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

#include "commands.hpp"
#include "serve/crash_report.hpp"
#include "serve/server_log.hpp"
#include "support/device_flags.hpp"
#include "support/flags.hpp"
#include "yoke/server.hpp"
#include "yoke/units.hpp"

namespace yoke::cli {
namespace {

using namespace std::chrono_literals;

struct ServeFlags {
  DeviceFlags devices;
  ServerOptions server;
  unsigned drain_seconds = 60;
  bool quiet = false;
};

/// Blocks SIGTERM, SIGINT and SIGHUP, so that the server can wait for them and stop in an orderly way.
///
/// Construct it before any thread starts, because threads inherit the signal mask.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals_, signal);
    if (struct sigaction on_hang_up{};
        sigaction(SIGHUP, nullptr, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN) {
      sigaddset(&signals_, SIGHUP);  // nohup ignores SIGHUP, and then so does the server
    }
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Waits up to `limit` for one of the signals, and returns whether one arrived.
  bool wait_for(std::chrono::seconds limit) const {
    const timespec time{limit.count(), 0};
    return sigtimedwait(&signals_, nullptr, &time) > 0;
  }

 private:
  sigset_t signals_{};
};

/// Raises the limit on open files to its maximum. A client takes up to three descriptors, and the usual soft limit is
/// 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Returns whether a `cpu` device would have a worker for each core that the process may use.
bool takes_all_cores(unsigned threads) {
  cpu_set_t allowed;
  if (threads == 0) threads = open().info().threads;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && std::cmp_equal(threads, CPU_COUNT(&allowed));
}

/// Applies the server's defaults. It skips remote devices in `YOKE_DEVICES`, because that variable is often set for
/// clients and may name this very server.
DeviceFlags with_server_defaults(DeviceFlags flags) {
  // Servers that each take a part of the machine would all pin their workers to the same first cores.
  if (!flags.pinning && takes_all_cores(flags.threads)) flags.pinning = Pinning::scatter_compact;
  if (!flags.specs.empty()) return flags;
  flags.specs = flags.chosen_specs();
  std::erase_if(flags.specs, is_remote);
  if (flags.specs.empty()) flags.specs = {"cpu"};
  return flags;
}

/// Returns when a stop signal arrives. Throws `DeviceLost` once every device is lost: only a new process can use a lost
/// GPU again, so the server exits and can be restarted.
void wait_for_stop_signal(const Pool& pool, const StopSignals& stop_signals, const ServerLog& log) {
  std::vector<Device> usable(pool.devices().begin(), pool.devices().end());
  while (!stop_signals.wait_for(1s)) {
    std::erase_if(usable, [&log](const Device& device) {
      const bool lost = device.lost();
      if (lost) log->warn("{} is lost until the server starts anew", device.info().name);
      return lost;
    });
    if (usable.empty()) throw DeviceLost("no device is left to serve");
  }
}

void run_server(const ServeFlags& flags, const StopSignals& stop_signals, const ServerLog& log) {
  OpenDevices devices(with_server_defaults(flags.devices));
  std::signal(SIGPIPE, SIG_IGN);  // the process that reads the log may exit
  ServerOptions options = flags.server;
  options.key_file = flags.devices.key_file;
  options.log = [&log](LogLevel level, const std::string& message) {
    log->log(level == LogLevel::info ? spdlog::level::info : spdlog::level::warn, message);
  };
  const auto lacks_named_key = [&] { return !options.key_file.empty() && access(options.key_file.c_str(), F_OK) != 0; };
  const bool lacked_key = lacks_named_key();
  Server server = with_usage_errors([&] { return Server(devices.pool().devices(), options); });
  for (const std::string& address : server.addresses()) std::cerr << "listening on " + address + '\n';
  if (lacked_key && !lacks_named_key()) log->info("created the key file {}", options.key_file);
  for (const Device& device : devices.pool().devices()) {
    const DeviceInfo info = device.info();
    log->info("serving {} with {} {}{} and {}", info.name, info.threads,
              info.kind == DeviceKind::cuda ? "stream" : "thread", info.threads == 1 ? "" : "s",
              format_bytes(info.memory_bytes));
  }

  wait_for_stop_signal(devices.pool(), stop_signals, log);
  bool drained = server.drain(0ms);
  log->info("taking no new clients; the present ones have {} s to finish, or until a second signal",
            flags.drain_seconds);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(flags.drain_seconds);
  while (!drained && !stop_signals.wait_for(0s) && std::chrono::steady_clock::now() < deadline)
    drained = server.drain(50ms);
  devices.finish();
  if (drained) return log->info("stopped");
  log->warn("stopped while clients were still at work");
  log.flush();
  std::_Exit(1);  // skips the destructors, which would wait for a kernel that might never complete
}

void serve(const ServeFlags& flags) {
  const StopSignals stop_signals;
  raise_descriptor_limit();
  report_crashing_kernels();
  const ServerLog log(flags.quiet);
  try {
    run_server(flags, stop_signals, log);
  } catch (...) {
    if (!log.flush()) std::_Exit(1);
    throw;
  }
  if (!log.flush()) std::_Exit(0);
}

}  // namespace

void add_serve_command(CLI::App& program) {
  const auto flags = std::make_shared<ServeFlags>();
  CLI::App& command =
      *program.add_subcommand("serve", "Share this machine's devices with other processes and machines");
  command
      .add_option("--listen", flags->server.addresses,
                  "unix:PATH or tcp://HOST:PORT; repeat for several. Port 0 picks a free one")
      ->type_name("ADDRESS")
      ->allow_extra_args(false)
      ->required();
  command.add_option("--plugin", flags->devices.plugins, "Load a library of kernels; repeat for several")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--group", flags->server.group, "Open the unix sockets to this group (default: their owner only)")
      ->type_name("NAME");
  command
      .add_option("--client-threads", flags->server.client_threads,
                  "The most cores that one client may hold (default: all)")
      ->type_name("N")
      ->transform(whole_number(1, max_device_threads));
  command
      .add_option("--client-memory", flags->server.client_memory_bytes,
                  "The most memory that one client may hold (default: all)")
      ->type_name("SIZE")
      ->transform(byte_size());
  command.add_option("--drain-seconds", flags->drain_seconds, "How long clients may go on after SIGTERM (default: 60)")
      ->type_name("N")
      ->transform(whole_number(0, std::chrono::seconds(std::chrono::days(30)).count()));
  command.add_flag("-q,--quiet", flags->quiet, "Log only warnings");
  flags->devices.add_to(command);
  command.callback([flags] { serve(*flags); });
}

}  // namespace yoke::cli
