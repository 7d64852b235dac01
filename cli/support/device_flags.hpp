#pragma once

#include <CLI/App.hpp>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/output_file.hpp"
#include "yoke/cluster.hpp"

namespace yoke::cli {

inline bool is_remote(std::string_view spec) { return spec.starts_with("unix:") || spec.starts_with("tcp:"); }

/// The options that say where a command runs.
struct DeviceFlags {
  void add_to(CLI::App& command);

  /// Returns the devices of `--device`, or else those of `YOKE_DEVICES`, or else `default_specs()`.
  std::vector<std::string> chosen_specs() const;

  std::vector<std::string> specs;
  std::vector<std::string> (*default_specs)() = [] { return std::vector<std::string>{"cpu"}; };
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  Policy policy = Policy::big_first;
  std::optional<Pinning> pinning;
  std::string trace_path;
  std::string key_file;
  double timeout_seconds = std::chrono::duration<double>(DeviceOptions().patience).count();

  std::vector<std::string> plugins;  ///< Only `yoke serve` sets these.
};

/// Turns `DeviceFlags` into `DeviceOptions`. It registers all of the command's kernels and plugins, and owns the trace
/// file.
class DeviceSetup {
 public:
  /// Opens the trace file only if `traces` is true.
  DeviceSetup(const DeviceFlags& flags, bool traces);
  DeviceSetup(const DeviceSetup&) = delete;
  DeviceSetup& operator=(const DeviceSetup&) = delete;
  ~DeviceSetup();

  const DeviceOptions& options() const { return options_; }
  /// Completes and commits the trace file, if there is one.
  void finish();

 private:
  std::optional<OutputFile> trace_file_;
  std::ofstream trace_stream_;
  DeviceOptions options_;
};

/// The devices that the user chose, opened as a pool. Call `finish` after a successful run, to keep its outputs.
class OpenDevices {
 public:
  /// With a `cluster`, only its host rank may use the devices afterwards.
  explicit OpenDevices(const DeviceFlags& flags, Cluster* cluster = nullptr);

  const Pool& pool() const { return *pool_; }
  /// Returns the only device. Throws `UsageError` if there are several.
  const Device& only() const;

  /// Commits the trace and `outputs`, which may hold nulls. If any fails, this throws after it has tried them all.
  void finish(std::initializer_list<OutputFile*> outputs = {}, OutputErrors errors = {});

 private:
  DeviceSetup setup_;
  std::optional<Pool> pool_;
};

/// Calls `work` with the chosen devices. Under an MPI launcher those are the devices of all ranks, and only rank 0
/// calls `work`, so that no file is opened twice and no message is printed twice.
void work_on_devices(const DeviceFlags& flags, const std::function<void(OpenDevices& devices)>& work);

/// Throws `UsageError` in all but the first of several processes that srun has started without joining them through
/// MPI. Each would do the whole job, and write the same output.
void refuse_unjoined_task();

}  // namespace yoke::cli
