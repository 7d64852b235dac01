// Tests the specs and options that `open` accepts for a CPU device.

#include <fmt/format.h>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

TEST(DeviceSpec, ListsAndRangesMayRepeatCores) {
  const unsigned core = cores_of().front();
  const std::string spec = fmt::format("cpu:{0},{0}-{0}", core);
  const DeviceInfo info = open(spec).info();
  EXPECT_EQ(info.name, spec);
  EXPECT_EQ(info.threads, 1);
  EXPECT_THAT(info.cores, ElementsAre(core));
  EXPECT_NE(info.model, "");
}

TEST(DeviceSpec, ARangeHoldsBothItsEnds) {
  const std::vector<unsigned> allowed = cores_of();
  const auto pair = std::ranges::adjacent_find(allowed, [](unsigned a, unsigned b) { return a + 1 == b; });
  if (pair == allowed.end()) GTEST_SKIP() << "no two neighbouring cores";
  EXPECT_THAT(open(fmt::format("cpu:{}-{}", pair[0], pair[1]), {.threads = 2}).info().cores,
              ::testing::UnorderedElementsAre(pair[0], pair[1]));
}

TEST(DeviceSpec, EveryPartOfAListIsRead) {
  const unsigned core = cores_of().front();
  const Confinement confinement(core);
  EXPECT_THAT([&] { open(fmt::format("cpu:{0}-{0},8191", core)); }, throws<InvalidArgument>("core 8191"));
  EXPECT_THAT([&] { open("cpu:0-3,8"); }, throws<InvalidArgument>("may not run on core"));
}

TEST(DeviceSpec, AnUnknownKindIsRefusedNamingTheKnownOnes) {
  for (const char* spec : {"", "CPU", "cpu0", " cpu", "abacus:0"}) {
    EXPECT_THAT([&] { open(spec); }, throws<InvalidArgument>(fmt::format("no device \"{}\"", spec), "cpu:0-3"));
  }
}

TEST(DeviceSpec, MalformedCoresAreRefused) {
  for (const char* spec : {"cpu:", "cpu:,", "cpu:0,", "cpu:,0", "cpu:0,,1", "cpu:-1", "cpu:0-", "cpu:3-1", "cpu:0-1-2",
                           "cpu:x", "cpu:0x1", "cpu: 0", "cpu:+0", "cpu:0\""}) {
    EXPECT_THAT([&] { open(spec); }, throws<InvalidArgument>(spec, "not a core or a range"));
  }
}

TEST(DeviceSpec, HugeRangesAreRefusedBeforeTheyAreExpanded) {
  for (const char* spec : {"cpu:0-8192", "cpu:0-4294967295", "cpu:4294967296", "cpu:0-99999999999999999999999"}) {
    EXPECT_THAT([&] { open(spec); }, throws<InvalidArgument>(spec, "not a core or a range"));
  }
}

TEST(DeviceOptions, ThoseOutOfRangeAreRefused) {
  EXPECT_THAT([] { open("cpu", {.threads = max_device_threads + 1}); }, throws<InvalidArgument>("4097", "4096"));
  EXPECT_THAT([] { open("cpu", {.queue_tasks = 0}); }, throws<InvalidArgument>("at least one task"));
  EXPECT_THAT([] { open(fmt::format("cpu:{}", cores_of().front()), {.threads = 2}); },
              throws<InvalidArgument>("2 threads", "1 cores"));
}

TEST(DeviceOptions, ThePolicyOrdersWaitingTasks) {
  const auto order_under = [](Policy policy) {
    std::vector<double> order;
    {
      const Device device = open_embedded({.threads = 1, .policy = policy});
      const Gate gate;
      occupy(device, gate);
      for (const double work : {2, 3, 1})
        device.submit(closure([&, work](Team&) { order.push_back(work); }, {.work = work}));
    }
    return order;
  };
  EXPECT_THAT(order_under(DeviceOptions().policy), ElementsAre(3, 2, 1));
  EXPECT_THAT(order_under(Policy::small_first), ElementsAre(1, 2, 3));
  EXPECT_THAT(order_under(Policy::fifo), ElementsAre(2, 3, 1));
}

}  // namespace
}  // namespace yoke::testing
