#pragma once

#include <memory>

#include "wire/mpi.hpp"
#include "yoke/device.hpp"

namespace yoke::testing {

/// Provides the devices for the conformance suite over MPI. Under `mpirun -n 2`, rank 0 runs the tests, and rank 1
/// opens and serves a device whenever a test asks for one.
class OtherRank {
 public:
  OtherRank();
  OtherRank(const OtherRank&) = delete;
  OtherRank& operator=(const OtherRank&) = delete;
  ~OtherRank();

  bool is_this_one() const { return world_->rank() == 1; }
  /// Runs on rank 1, and returns when the tests have finished.
  void serve_requests();
  /// Runs on rank 0. Asks rank 1 for a new device and connects to it.
  static Device open_device(const DeviceOptions& options);

 private:
  std::unique_ptr<wire::MpiWorld> world_ = wire::join_mpi_world();
  std::unique_ptr<wire::Link> requests_ = world_->link_to(1 - world_->rank(), 0);
  unsigned channels_ = 0;
};

}  // namespace yoke::testing
