#pragma once

#include <list>
#include <string>

#include "support/matchers.hpp"
#include "support/patience.hpp"
#include "support/private_server.hpp"
#include "support/process.hpp"
#include "support/test_kernels.hpp"

namespace yoke::testing {

/// The fixture for the guarantees that every kind of device must give. Its tests use only the public API and registered
/// kernels.
class EveryDevice : public ::testing::TestWithParam<std::string> {
 protected:
  /// Opens a new device of the kind under test, with the test kernels, and with two threads if the machine allows. Each
  /// program that runs the suite defines this function, and instantiates the suite for its kinds of device.
  Device open_device(DeviceOptions options = {});

  std::list<PrivateServer> servers;
  const Device device = open_device();
  const Stream stream = device.stream();
};

/// The fixture for tests that need two tasks to run at once. It skips them on a device with one thread.
class EveryParallelDevice : public EveryDevice {
 protected:
  void SetUp() override {
    if (device.info().threads < 2) GTEST_SKIP() << device.info().name << " runs one task at a time";
  }
};

inline std::string kind_as_name(const ::testing::TestParamInfo<std::string>& kind) { return kind.param; }

}  // namespace yoke::testing
