#pragma once

#include <CLI/App.hpp>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/output_file.hpp"
#include "yoke/cluster.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::cli {

inline bool is_remote(std::string_view spec) { return spec.starts_with("unix:") || spec.starts_with("tcp:"); }

/// The options that say where a command runs.
struct DeviceFlags {
  void add_to(CLI::App& command);

  /// From `--device`, else from `YOKE_DEVICES`, else the `default_specs`.
  std::vector<std::string> chosen_specs() const;

  std::vector<std::string> specs;
  std::vector<std::string> (*default_specs)() = [] { return std::vector<std::string>{"cpu"}; };
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  Policy policy = Policy::big_first;
  std::optional<Pinning> pinning;
  std::string trace_path;
  std::string key_file;

  std::vector<std::string> plugins;  ///< Only a server has any.
};

/// The options of the chosen devices, with every kernel of this program, and the file of their trace.
class DeviceSetup {
 public:
  DeviceSetup(const DeviceFlags& flags, bool traces);
  DeviceSetup(const DeviceSetup&) = delete;
  DeviceSetup& operator=(const DeviceSetup&) = delete;
  ~DeviceSetup();

  const DeviceOptions& options() const { return options_; }
  /// Keeps the trace, if one was asked for.
  void finish();

 private:
  std::optional<OutputFile> trace_file_;
  std::ofstream trace_stream_;
  DeviceOptions options_;
};

class OpenDevices {
 public:
  /// With a `cluster`, only its host may go on to use them.
  explicit OpenDevices(const DeviceFlags& flags, Cluster* cluster = nullptr);

  const Pool& pool() const { return *pool_; }
  /// Throws `UsageError` if there are several.
  const Device& only() const;

  void finish() { setup_.finish(); }

 private:
  DeviceSetup setup_;
  std::optional<Pool> pool_;
};

/// Calls `work` with the chosen devices. Under an MPI launcher those are the devices of all ranks, and only rank 0
/// calls it, so nothing that it opens or prints happens twice.
void work_on_devices(const DeviceFlags& flags, const std::function<void(OpenDevices& devices)>& work);

/// For commands on the grid, where every rank takes part.
struct MachineFlags {
  void add_to(CLI::App& command);

  DeviceFlags devices;
  std::vector<double> rank_weights;
  bool balances = false;
};

/// Every rank calls `work`. An error that they share is reported by rank 0 alone.
void work_on_machine(const MachineFlags& flags, const std::function<void(const grid::Machine& machine)>& work);

}  // namespace yoke::cli
