// Tests pools of local devices. A kernel that throws `DeviceLost` simulates the loss of its device.

#include <atomic>

#include "support/matchers.hpp"
#include "support/patience.hpp"
#include "support/process.hpp"
#include "support/test_kernels.hpp"

namespace yoke::testing {
namespace {

constexpr Kernel<bool, int, Result<int>> echo_unless_lost{"pool.echo_unless_lost"};
constexpr Kernel<Out<int>> write_and_be_lost{"pool.write_and_be_lost"};

Pool pool_of(const std::vector<std::string>& specs, DeviceOptions options = {.threads = 1}) {
  options.kernels = test_kernels::all();
  options.kernels.add(echo_unless_lost, {.plan = [](bool, int) { return Plan{.result_size = 1}; },
                                         .cpu =
                                             [](Team&, bool lost, int value, Result<int> result) {
                                               result.elements()[0] = lost ? -1 : value;
                                               if (lost) throw DeviceLost("unplugged");
                                             }});
  options.kernels.add(write_and_be_lost, {.cpu = [](Team&, std::span<int>) { throw DeviceLost("unplugged"); }});
  return open_pool(specs, options);
}

TEST(Pool, WeightsDivideTheTasks) {
  const Pool pool = pool_of({"cpu@3", "cpu"});
  std::vector<Future<std::vector<int>>> members;
  members.reserve(200);
  for (int i = 0; i < 200; ++i) {
    members.push_back(
        pool.submit(1, [](std::size_t member) { return echo_unless_lost(false, static_cast<int>(member)); }));
  }
  int on_the_second = 0;
  for (auto& member : members) on_the_second += member.get()[0];
  EXPECT_NEAR(on_the_second, 50, 1);
}

TEST(Pool, ALostDevicesTasksRunElsewhereAndEachResultComesOnce) {
  const Pool pool = pool_of({"cpu", "cpu", "cpu"});
  std::atomic<int> callbacks = 0;
  std::vector<Future<std::vector<int>>> results;
  std::vector<Event> counted;
  for (int i = 0; i < 100; ++i) {
    results.push_back(pool.submit(1, [i](std::size_t member) { return echo_unless_lost(member != 2, i); }));
    counted.push_back(results.back().then([&](const Event&) { ++callbacks; }));
  }
  for (int i = 0; i < 100; ++i) EXPECT_THAT(results[i].get(), ElementsAre(i));
  for (const Event& event : counted) event.wait();
  EXPECT_EQ(callbacks, 100);
}

TEST(Pool, ATaskIsTriedAtMostMaxAttemptsTimes) {
  const Pool pool = pool_of(std::vector<std::string>(5, "cpu"));
  std::atomic<unsigned> attempts = 0;
  const Event fatal = pool.submit(1, [&](std::size_t) {
    ++attempts;
    return echo_unless_lost(true, 0);
  });
  EXPECT_THAT(waiting_for(fatal), throws<DeviceLost>("unplugged"));
  EXPECT_EQ(attempts, Pool::max_attempts);
  EXPECT_THAT(pool.submit(1, [](std::size_t) { return echo_unless_lost(false, 7); }).get(), ElementsAre(7));
}

TEST(Pool, WithAllDevicesLostEveryTaskFails) {
  const Pool pool = pool_of({"cpu", "cpu"});
  EXPECT_THROW(pool.submit(1, [](std::size_t) { return echo_unless_lost(true, 0); }).wait(), DeviceLost);
  EXPECT_THAT(waiting_for(pool.submit(1, [](std::size_t) { return test_kernels::nothing(); })),
              throws<DeviceLost>("unplugged"));
}

TEST(Pool, ATaskThatWritesABufferOrFailsOtherwiseIsNotRerun) {
  const Pool pool = pool_of({"cpu", "cpu", "cpu"});
  std::vector<Buffer<int>> buffers;
  for (const Device& device : pool.devices()) buffers.push_back(device.allocate<int>(1));
  std::atomic<int> attempts = 0;
  const auto counted = [&](Task<void> task) {
    ++attempts;
    return task;
  };
  EXPECT_THROW(pool.submit(1, [&](std::size_t member) { return counted(write_and_be_lost(buffers[member])); }).wait(),
               DeviceLost);
  EXPECT_THROW(pool.submit(1, [&](std::size_t) { return counted(test_kernels::fail()); }).wait(), TaskFailed);
  EXPECT_EQ(attempts, 2);
}

TEST(Pool, AnErrorInMakingATaskArrivesThroughItsEvent) {
  for (const Pool& pool : {pool_of({"cpu"}), pool_of({"cpu", "cpu"})}) {
    const Event event = pool.submit(1, [](std::size_t) -> Task<void> { throw BadInput("on purpose"); });
    EXPECT_THAT(waiting_for(event), throws<BadInput>("on purpose"));
  }
}

TEST(Pool, CpuDevicesDivideTheDefaultMemoryButNotAGivenOne) {
  EXPECT_EQ(pool_of({"cpu", "cpu@2"}).devices()[1].info().memory_bytes, open().info().memory_bytes / 2);
  EXPECT_EQ(pool_of({"cpu", "cpu"}, {.memory_bytes = mib}).devices()[1].info().memory_bytes, mib);
}

TEST(Pool, DestructionWaitsForCallbacks) {
  std::optional<Pool> pool = pool_of({"cpu", "cpu"});
  const Gate in_task;
  const Gate in_callback;
  pool->submit(1, [&](std::size_t) { return test_kernels::hold(in_task.id()); }).then([&](const Event&) {
    pass_through(in_callback.id());
  });
  in_task.open();
  in_callback.await_arrivals();

  const BlockingCall end([&] { pool.reset(); });
  EXPECT_FALSE(eventually([&] { return !end.blocks(); }, std::chrono::milliseconds(50)));
  in_callback.open();
}

TEST(Pool, ReplicatedDataIsOnEachDevice) {
  const Pool pool = pool_of({"cpu", "cpu"});
  int next = 0;
  const Replicated<int> data = pool.replicate<int>(6, [&] { return std::vector(2, ++next); });
  for (std::size_t member = 0; member < 2; ++member) {
    EXPECT_THAT(pool.devices()[member].download(data.on(member)).get(), ElementsAre(1, 1, 2, 2, 3, 3));
  }
  EXPECT_THAT([&] { return pool.replicate<int>(3, [] { return std::vector(2, 0); }); },
              throws<InvalidArgument>("2 elements came when 1 were missing"));
}

TEST(Pool, CancelReachesWaitingAndRunningTasks) {
  const Pool pool = pool_of({"cpu", "cpu"});
  const Gate gate;
  const auto endless = [id = gate.id()](std::size_t) { return test_kernels::await_cancellation(id); };
  std::vector<Event> tasks;
  tasks.reserve(10);
  for (int i = 0; i < 10; ++i) tasks.push_back(pool.submit(1, endless));
  gate.await_arrivals(2);

  EXPECT_TRUE(tasks.back().cancel());
  for (const Event& task : tasks) task.cancel();
  for (const Event& task : tasks) EXPECT_THROW(task.wait(), Cancelled);
}

TEST(Pool, ADeviceWhoseQueueOthersHaveFilledHoldsUpNoOther) {
  const Pool pool = pool_of({"cpu@1", "cpu@1"}, {.threads = 1, .queue_tasks = 1});
  const Gate gate;
  occupy(pool.devices()[0], gate);
  const auto nothing = [](std::size_t) { return test_kernels::nothing(); };
  const Event on_the_full = pool.submit(1, nothing);
  pool.submit(1, nothing).wait();

  EXPECT_FALSE(on_the_full.ready());
  gate.open();
  EXPECT_NO_THROW(on_the_full.wait());
}

TEST(Pool, ItsLastHandleWaitsForAllTasks) {
  std::atomic<int> ran = 0;
  {
    const Pool pool = pool_of({"cpu", "cpu"});
    for (int i = 0; i < 5000; ++i) pool.submit(0, [&](std::size_t) { return closure([&](Team&) { ++ran; }); });
  }
  EXPECT_EQ(ran, 5000);
}

TEST(Pool, TakesKernelsAsADeviceDoes) {
  for (const Pool& pool : {pool_of({"cpu"}), pool_of({"cpu", "cpu"})}) {
    const Replicated<int> values = pool.replicate(std::vector{10, 20, 30});
    EXPECT_THAT(pool.submit(test_kernels::gather, std::vector<std::uint32_t>{2, 0}, values).get(), ElementsAre(30, 10));
    EXPECT_EQ(pool.submit([](Team&, std::span<const int> all) { return all[1]; }, read(values)).get(), 20);
  }
}

TEST(Pool, HasTheSameRulesWithOneDeviceAsWithSeveral) {
  for (const Pool& pool : {pool_of({"cpu"}), pool_of({"cpu", "cpu"})}) {
    SCOPED_TRACE(pool.devices().size());
    const Device& first = pool.devices()[0];
    const Replicated<int> data = pool.replicate(std::vector{1, 2});
    EXPECT_THAT(pool.download(data.slice(1, 1)).get(), ElementsAre(2));
    EXPECT_THAT([&] { pool.submit(test_kernels::increment, data); }, throws<InvalidArgument>("read-only"));
    EXPECT_THAT([&] { first.submit(test_kernels::increment, data.on(0)); }, throws<InvalidArgument>("read-only"));
    EXPECT_THAT([&] { return first.download(data); }, throws<InvalidArgument>("another device"));
    EXPECT_THAT([&] { return pool.download(first.allocate<int>(1)); }, throws<InvalidArgument>("another device"));
    const Event misplaced = pool.submit(1, [&](std::size_t) { return test_kernels::increment(data); });
    EXPECT_THAT(waiting_for(misplaced), throws<InvalidArgument>("another device"));

    // C and Python see the pool in this form.
    const Device erased = pool.erased();
    EXPECT_THROW(erased.stream(), InvalidOperation);
    EXPECT_THROW(erased.publish("name", data), InvalidOperation);
    EXPECT_THAT([&] { erased.submit(test_kernels::increment, erased.allocate<int>(1)); },
                throws<InvalidArgument>("read-only"));
  }
}

TEST(Pool, SendsTasksOfHigherPriorityFirst) {
  // Both members are one thread, so that the tickets show the order of the tasks.
  const Device device = open("cpu", {.kernels = test_kernels::all(), .threads = 1});
  const Pool pool({{device}, {device}});
  const Gate gate;
  for (int task = 0; task < 6; ++task) pool.submit(test_kernels::hold, gate.id());
  gate.await_arrivals();
  std::vector<Future<std::vector<std::uint64_t>>> ordinary;
  ordinary.reserve(100);
  for (int task = 0; task < 100; ++task) ordinary.push_back(pool.submit(test_kernels::ticket().estimate(1)));
  auto urgent = pool.submit(test_kernels::ticket().priority(1));
  gate.open();
  EXPECT_LT(urgent.get()[0], ordinary.back().get()[0]);
}

TEST(Pool, PartitionsByWeightOrSpeedWithinMemory) {
  const auto sizes = [](const std::vector<IndexRange>& ranges) {
    return std::pair(ranges[0].end - ranges[0].begin, ranges[1].end - ranges[1].begin);
  };
  using Sizes = std::pair<std::size_t, std::size_t>;
  EXPECT_EQ(sizes(pool_of({"cpu@3", "cpu"}).partition(100)), Sizes(75, 25));

  const Pool pool({{open("cpu", {.threads = 1, .memory_bytes = 100 * mib})},
                   {open("cpu", {.threads = 4, .memory_bytes = 30 * mib})}});
  const auto speed = [](const Device& device) { return device.info().threads == 1 ? 1.0 : 9.0; };
  EXPECT_EQ(sizes(pool.partition(100)), Sizes(20, 80));
  EXPECT_EQ(sizes(pool.partition(100, speed)), Sizes(10, 90));
  const auto [first, second] = sizes(pool.partition(100, speed, mib));
  EXPECT_EQ(first + second, 100);
  EXPECT_THAT(second, AllOf(::testing::Ge(20), ::testing::Le(30)));
}

TEST(Pool, RefusesWeightsAndWorkOutOfRange) {
  for (const char* spec : {"cpu@0", "cpu@-1", "cpu@inf", "cpu@nan"}) {
    EXPECT_THAT([&] { pool_of({spec}); }, throws<InvalidArgument>("positive and finite")) << spec;
  }
  EXPECT_THAT([] { pool_of({"cpu@fast"}); }, throws<InvalidArgument>("no device \"cpu@fast\""));
  EXPECT_THROW(pool_of({}), InvalidArgument);
  EXPECT_THROW(pool_of({"cpu"}).submit(-1, [](std::size_t) { return test_kernels::nothing(); }), InvalidArgument);
}

}  // namespace
}  // namespace yoke::testing
