#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "yoke/export.h"
#include "yoke/pool.hpp"

namespace yoke {

/// The ranks that `mpirun` or `srun` has started. Rank 0 is the host, and every rank lends it its devices:
///
///     yoke::Cluster cluster;
///     if (const std::optional<yoke::Pool> pool = cluster.open(specs, options)) work_on(*pool);
///
/// Without a launcher, or with `YOKE_MPI=0`, the process is a host on its own and MPI is not even loaded. A process can
/// make only one. As usual in MPI, a lost rank ends the job.
class YOKE_API Cluster {
 public:
  /// Starts MPI unless the program has. Throws `IoError` if it cannot.
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Waits for the tasks on other ranks. Their devices are lost from then on.
  ~Cluster();

  bool is_host() const;

  /// Every rank calls it once. Each opens those specs that name devices of its own process, and ranks on one machine
  /// divide the cores and memory of a plain `cpu`. Only the host opens servers.
  ///
  /// The host gets the pool of them all. Other ranks work for it until its cluster goes, and then get nothing.
  ///
  /// If any rank cannot open its devices, or drops its cluster unopened, the host throws and the others get nothing.
  std::optional<Pool> open(std::span<const std::string> specs, const DeviceOptions& options = {});

 private:
  struct Ranks;
  std::unique_ptr<Ranks> ranks_;  // null without a launcher
};

}  // namespace yoke
