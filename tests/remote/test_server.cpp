#include "remote/test_server.hpp"

namespace yoke::testing {

TestServer::TestServer(std::string_view transport) : TestServer(transport, {}) {}

TestServer::TestServer(std::string_view transport, const Settings& settings)
    : device_(open("cpu", {settings.kernels, settings.threads, settings.memory_bytes})),
      endpoint_(transport, device_,
                {.client_threads = settings.client_threads,
                 .client_memory_bytes = settings.client_memory_bytes,
                 .log = [this](LogLevel /*level*/, const std::string& message) {
                   const std::scoped_lock guard(mutex_);
                   log_ += message + '\n';
                 }}) {}

bool TestServer::eventually_logs(std::string_view text) {
  return eventually([&] {
    const std::scoped_lock guard(mutex_);
    return log_.find(text) != std::string::npos;
  });
}

bool TestServer::eventually_queues(std::size_t tasks) const {
  return eventually([&] { return status().queued == tasks; });
}

bool TestServer::becomes_idle(std::size_t used_bytes) const {
  return eventually([&] {
    const DeviceStatus now = status();
    return now.queued + now.running == 0 && now.memory_used_bytes == used_bytes;
  });
}

bool works(const Device& device) {
  const Buffer<int> buffer = device.upload(std::vector{1, 2});
  device.submit(test_kernels::increment, buffer);
  return device.download(buffer).get() == std::vector{2, 3};
}

INSTANTIATE_TEST_SUITE_P(Remote, EveryTransport, ::testing::Values("unix", "tcp"),
                         [](const auto& transport) { return transport.param; });

}  // namespace yoke::testing
