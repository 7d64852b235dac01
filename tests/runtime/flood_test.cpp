// Tests that memory use stays flat when tasks are submitted faster than they run.

#include "runtime/flood.hpp"

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

class Flood : public ::testing::Test {
 protected:
  /// Calls `submit_a_tenth` ten times, and compares resident memory after the first call and the last. The worker is
  /// blocked until the queue is full, so the submitter has a head start.
  void expect_flat_memory(const std::function<void()>& submit_a_tenth) const {
    const Gate gate;
    occupy(device, gate);
    std::vector<std::size_t> resident;
    BlockingCall submitter([&] {
      for (; resident.size() < 10; resident.push_back(resident_bytes())) submit_a_tenth();
    });
    EXPECT_TRUE(eventually([&] { return device.status().queued == DeviceOptions().queue_tasks - 1; }));
    gate.open();
    submitter.join();

    // AddressSanitizer holds freed memory back on purpose, and ThreadSanitizer's own records grow for a while.
    EXPECT_TRUE(sanitized || resident.back() < resident.front() + 8 * mib) << ::testing::PrintToString(resident);
  }

  const Confinement one_core{cores_of().back()};  // on one shared core, the worker cannot keep up with the submitter
  const Device device = open_embedded({.threads = 1});
};

TEST_F(Flood, TenMillionTasksLeaveResidentMemoryFlat) {
  expect_flat_memory([&] { submit_empty_tasks(device, sanitized ? 10'000 : 1'000'000); });
}

TEST_F(Flood, StreamsAndBuffersForgetTheirEndedTasks) {
  const std::size_t count = sanitized ? 80'000 : 200'000;
  const Stream stream = device.stream();
  const Buffer<int> only_read = device.upload(std::vector{1});
  const Buffer<int> written_once = device.upload(std::vector<int>(count));
  std::size_t next = 0;
  expect_flat_memory([&] {
    for (std::size_t i = 0; i < count / 10; ++i)
      stream.submit(test_kernels::add, only_read, written_once.slice(next++, 1));
  });
  EXPECT_TRUE(stream.download(written_once).get() == std::vector(count, 1));
}

}  // namespace
}  // namespace yoke::testing
