// Tests pools whose servers are small, busy, down or restarted.

#include <atomic>
#include <numeric>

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

TEST(PoolOfServers, GivesTheDataToOneThatJoinsAfterEveryCopyIsLost) {
  const ScratchFolder folder;
  const std::array addresses{"unix:" + folder / "first", "unix:" + folder / "second"};
  const auto serve = [](const std::string& address) {
    return std::make_unique<Server>(std::vector{open("cpu", {.kernels = test_kernels::all()})},
                                    ServerOptions{.addresses = {address}});
  };
  std::atomic<bool> has_joined = false;
  std::unique_ptr<Server> server = serve(addresses[0]);
  const Pool pool = open_pool(addresses, {.on_note = [&](const std::string& text) {
                                if (text.ends_with("has joined the pool")) has_joined = true;
                              }});
  std::vector<int> numbers(4 * mib + 1);  // too many for a backup in memory
  std::iota(numbers.begin(), numbers.end(), 0);
  const Replicated<int> large = pool.replicate(numbers);
  const Replicated<int> small = pool.replicate(std::vector{1, 2, 3});
  const Buffer<int> zeros = pool.erased().allocate<int>(2);

  server = serve(addresses[1]);
  // The pool looks for servers only while it has work.
  ASSERT_TRUE(eventually([&] { return pool.submit(test_kernels::nothing).wait_for(patience) && has_joined; }));

  // The copies are still on their way, so the task and the job must wait for them.
  Future<std::vector<int>> last = pool.download(large.slice(4 * mib, 1));
  auto stream = pool.stream([&](const Device& device) { return device.download(small.on(device)).get(); });
  EXPECT_THAT(stream.run([](const std::vector<int>& state) { return state; }), ElementsAre(1, 2, 3));
  EXPECT_THAT(last.get(), ElementsAre(numbers.back()));
  EXPECT_THAT(pool.download(zeros).get(), ElementsAre(0, 0));
}

TEST(PoolOfServers, NotesALossWhileItsTasksAreStillRunning) {
  auto doomed = std::make_unique<TestServer>("unix");
  const std::string address = doomed->endpoint().address();
  std::atomic<int> notes = 0;
  const Pool pool = open_pool({"cpu", address}, {.on_note = [&](const std::string& text) {
                                EXPECT_THAT(text, AllOf(HasSubstr(address), HasSubstr("is lost")));
                                ++notes;
                              }});
  const Gate gate;
  pool.submit([id = gate.id()](Team&) { pass_through(id); });
  gate.await_arrivals();
  doomed.reset();
  EXPECT_TRUE(eventually([&] { return notes == 1; }));
  gate.open();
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
