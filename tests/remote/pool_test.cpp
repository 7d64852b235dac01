// Tests pools whose servers are small, busy, down or restarted.

#include <atomic>

#include "remote/test_server.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryTransport, APoolSendsATaskOnlyWhereItFits) {
  const TestServer small(GetParam(), {.memory_bytes = mib});
  const TestServer large(GetParam());
  const Pool pool({{small.connect()}, {large.connect()}});
  const Replicated<int> too_large_for_one = pool.replicate(std::vector(mib, 7));
  for (int task = 0; task < 20; ++task) {
    EXPECT_NO_THROW(pool.submit(test_kernels::use_scratch, 2 * mib).wait());
    EXPECT_THAT(pool.submit(test_kernels::keep_positive, too_large_for_one.slice(5, 1)).get(), ElementsAre(7));
  }
  EXPECT_THROW(pool.submit(test_kernels::use_scratch, 100 * mib).wait(), OutOfMemory);
}

TEST_P(EveryTransport, APoolTakesItsTasksBackFromABusyServer) {
  const TestServer busy(GetParam());
  const TestServer idle(GetParam());
  const Device other_client = busy.connect();
  const Pool pool({{busy.connect()}, {idle.connect()}});
  const Gate gate;
  occupy(other_client, gate);

  std::vector<Future<std::vector<int>>> results;
  for (int task = 1; task <= 20; ++task) results.push_back(pool.submit(test_kernels::keep_positive, std::vector{task}));
  for (int task = 1; task <= 20; ++task) {
    ASSERT_TRUE(results[task - 1].wait_for(patience));
    EXPECT_THAT(results[task - 1].get(), ElementsAre(task));
  }
}

TEST(PoolOfServers, TakesInOneThatWasDownAndGivesItTheReplicatedData) {
  const ScratchFolder folder;
  const std::string address = "unix:" + folder / "socket";
  std::atomic<int> notes = 0;
  const Pool pool = open_pool({"cpu", address}, {.on_note = [&](const std::string&) { ++notes; }});
  EXPECT_EQ(notes, 1);
  const Replicated<int> data = pool.replicate(std::vector{1, 2, 3});

  // Only the server has the kernel, so each result proves that a new server has joined.
  const auto gives_result = [&] {
    try {
      return pool.submit(test_kernels::keep_positive, data).get() == std::vector{1, 2, 3};
    } catch (const InvalidArgument&) {
      return false;
    }
  };
  for (int start = 0; start < 2; ++start) {
    EXPECT_FALSE(gives_result());
    const Server server(std::vector{open("cpu", {.kernels = test_kernels::all()})}, {.addresses = {address}});
    EXPECT_TRUE(eventually(gives_result));
  }
}

TEST_P(EveryTransport, AStickyStreamKeepsItsStateUntilItsDeviceIsLost) {
  std::array servers{std::make_unique<TestServer>(GetParam()), std::make_unique<TestServer>(GetParam())};
  const Pool pool({{servers[0]->connect({.on_note = [](const std::string&) {}})}, {servers[1]->connect()}});
  std::vector<int> on_host{0};
  std::vector<Device> setups;
  auto stream = pool.stream([&](const Device& device) {
    setups.push_back(device);
    return std::pair(device, device.upload(on_host));
  });
  const auto count_up = [&](const std::pair<Device, Buffer<int>>& state) {
    state.first.submit(test_kernels::increment, state.second);
    on_host = state.first.download(state.second).get();
  };
  for (int job = 0; job < 3; ++job) stream.run(count_up);
  ASSERT_THAT(setups, SizeIs(1));

  servers.at(setups[0].erased() == pool.devices()[0].erased() ? 0 : 1).reset();
  for (int job = 0; job < 3; ++job) stream.run(count_up);
  EXPECT_THAT(setups, SizeIs(2));
  EXPECT_THAT(on_host, ElementsAre(6));
}

}  // namespace
}  // namespace yoke::testing
