#pragma once

// Under `mpirun -n 2`, rank 0 runs the tests, and rank 1 opens a device for it whenever a test asks.

#include <memory>

#include "wire/mpi.hpp"
#include "yoke/device.hpp"

namespace yoke::testing {

class OtherRank {
 public:
  OtherRank();
  OtherRank(const OtherRank&) = delete;
  OtherRank& operator=(const OtherRank&) = delete;
  ~OtherRank();

  bool is_this_one() const { return world_->rank() == 1; }
  /// On rank 1. Returns when the tests have ended.
  void serve_requests();
  /// On rank 0.
  static Device open_device(const DeviceOptions& options);

 private:
  std::unique_ptr<wire::MpiWorld> world_ = wire::join_mpi_world();
  std::unique_ptr<wire::Link> requests_ = world_->link_to(1 - world_->rank(), 0);
  unsigned channels_ = 0;
};

}  // namespace yoke::testing
