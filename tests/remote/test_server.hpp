#pragma once

#include <mutex>
#include <string>

#include "support/matchers.hpp"
#include "support/patience.hpp"
#include "support/private_server.hpp"
#include "support/process.hpp"
#include "support/test_kernels.hpp"

namespace yoke::testing {

/// The fixture for tests that run on each transport. Its parameter is "unix" or "tcp".
using EveryTransport = ::testing::TestWithParam<std::string>;

/// A server that exports one CPU device with the test kernels, and records its log.
class TestServer {
 public:
  struct Settings {
    unsigned threads = 2;
    std::size_t memory_bytes = 64 * mib;
    unsigned client_threads = 0;
    std::size_t client_memory_bytes = 0;
    Registry kernels = test_kernels::all();
  };

  explicit TestServer(std::string_view transport);
  TestServer(std::string_view transport, const Settings& settings);

  Device connect(DeviceOptions options = {}) const { return endpoint_.connect(std::move(options)); }
  PrivateServer& endpoint() { return endpoint_; }
  /// The device's status, read directly instead of through a client.
  DeviceStatus status() const { return device_.status(); }

  // Each of these waits for its condition, and returns false on a timeout.

  bool eventually_logs(std::string_view text);
  bool eventually_queues(std::size_t tasks) const;
  /// Waits until no tasks are left and exactly `used_bytes` of memory are in use.
  bool becomes_idle(std::size_t used_bytes = 0) const;

 private:
  std::mutex mutex_;
  std::string log_;
  Device device_;
  PrivateServer endpoint_;
};

/// Returns whether an upload, a task and a download on `device` give the right result.
bool works(const Device& device);

}  // namespace yoke::testing
