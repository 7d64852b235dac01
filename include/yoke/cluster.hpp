#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "yoke/export.h"
#include "yoke/pool.hpp"

namespace yoke {

/// Gathers the devices of all MPI ranks that `mpirun` or `srun` has started into one pool. Rank 0 is the host: it
/// submits the tasks, and the other ranks only run them.
///
///     yoke::Cluster cluster;
///     if (const std::optional<yoke::Pool> pool = cluster.open(specs, options)) work_on(*pool);
///
/// Without a launcher, or with `YOKE_MPI=0`, the process is its own host and MPI is not loaded. A process can construct
/// only one cluster. As usual in MPI, losing a rank ends the job.
class YOKE_API Cluster {
 public:
  /// Initialises MPI, unless the program has done so. Throws `IoError` if that fails.
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Waits for the tasks on other ranks. Afterwards, using those ranks' devices fails with `DeviceLost`.
  ~Cluster();

  /// Returns true on rank 0, and in a process that runs without MPI.
  bool is_host() const;

  /// Opens the devices of all ranks. Every rank must call it, once.
  ///
  /// Each rank opens the specs that name in-process devices, and ranks on the same machine divide the cores and memory
  /// of a plain `cpu`. Only the host connects to servers.
  ///
  /// On the host, it returns a pool of all the devices. On other ranks, it runs the host's tasks until the host's
  /// cluster is destroyed, and then returns `std::nullopt`.
  ///
  /// If any rank cannot open its devices, or destroys its cluster without calling this, the host throws and the other
  /// ranks get `std::nullopt`.
  std::optional<Pool> open(std::span<const std::string> specs, const DeviceOptions& options = {});

 private:
  struct Ranks;
  std::unique_ptr<Ranks> ranks_;  // null without a launcher
};

}  // namespace yoke
