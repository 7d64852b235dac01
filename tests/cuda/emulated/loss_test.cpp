// Tests what happens after a fatal CUDA error, on a GPU that is used directly or through a server.

#include "cuda/emulated/machine_checks.hpp"
#include "support/private_server.hpp"

namespace yoke::testing {
namespace {

class LostGpu : public ::testing::TestWithParam<std::string> {
 protected:
  const Device gpu = open_gpu();
  const PrivateServer server{"unix", gpu};
  const Device device = GetParam() == "cuda" ? gpu : server.connect();
};

auto reports_the_loss() { return throws<DeviceLost>("cuda:0 is lost", "unspecified launch failure"); }

TEST_P(LostGpu, FailsRunningQueuedAndLaterTasks) {
  const Buffer<int> buffer = device.allocate<int>(1);
  const Stream stream = device.stream();
  const Gate failing_gate;
  const Gate unrelated_gate;
  const Event failing = stream.submit(test_kernels::hold_then_fill, failing_gate.id(), 1, buffer);
  const Event unrelated = device.submit(test_kernels::hold, unrelated_gate.id());
  failing_gate.await_arrivals();
  unrelated_gate.await_arrivals();
  const std::array<Event, 3> queued{device.submit(test_kernels::nothing), stream.mark(), device.download(buffer)};
  EXPECT_EQ(device.status().queued, 3);

  emulation::plant({"cudaLaunchKernel"});
  failing_gate.open();
  EXPECT_THAT(waiting_for(failing), reports_the_loss());
  unrelated_gate.open();

  EXPECT_THAT(waiting_for(unrelated), reports_the_loss());
  for (const Event& event : queued) EXPECT_THAT(waiting_for(event), reports_the_loss());
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), reports_the_loss());
  EXPECT_TRUE(eventually([&] { return device.lost(); }));  // a server reports it by disconnecting
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), reports_the_loss());
}

TEST_P(LostGpu, LosesItsBuffersAndAllocatesNoMore) {
  const Buffer<int> buffer = device.upload(std::vector{1});
  emulation::plant({"cudaEventSynchronize"});
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), reports_the_loss());

  EXPECT_THAT(waiting_for(device.download(buffer)), reports_the_loss());
  EXPECT_THAT([&] { return device.allocate<int>(1); }, reports_the_loss());
  EXPECT_THAT([&] { return device.upload(std::vector{1}); }, reports_the_loss());
  EXPECT_THAT([&] { return server.connect(); }, throws<IoError>("cuda:0 is lost"));
}

TEST_P(LostGpu, InTheMiddleOfAnUploadFailsItOrItsFirstUse) {
  emulation::plant({"cudaMemcpyAsync", 1});
  EXPECT_THAT([&] { device.download(device.upload(counting(mib))).wait(); }, reports_the_loss());
}

TEST_P(LostGpu, LeavesItsTasksInAPoolToTheCpu) {
  const Pool pool({{device}, {open("cpu", {.kernels = test_kernels::all(), .threads = 1})}});
  const std::array<Gate, 2> gates;
  std::vector<Future<std::vector<int>>> results;
  results.reserve(20);
  for (int task = 0; task < 20; ++task) {
    results.push_back(pool.submit(1, [&, task](std::size_t member) {
      return test_kernels::hold_then_read(gates.at(member).id(), std::vector{task});
    }));
  }
  gates[0].await_arrivals();
  emulation::plant({"cudaLaunchKernel"});
  for (const Gate& gate : gates) gate.open();

  for (int task = 0; task < 20; ++task) EXPECT_THAT(results[task].get(), ElementsAre(task));
  EXPECT_EQ(gates[1].arrivals(), 20);
}

TEST_P(LostGpu, LeavesAnotherGpuUsable) {
  const Device other = open_gpu({}, "cuda:1");
  emulation::plant({"cudaEventRecord"});
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), reports_the_loss());
  EXPECT_THAT(other.submit(test_kernels::keep_positive, std::vector{1, -1}).get(), ElementsAre(1));
}

INSTANTIATE_TEST_SUITE_P(Faults, LostGpu, ::testing::Values("cuda", "served_cuda"),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace yoke::testing
