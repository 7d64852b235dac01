// Tests that the emulation detects deliberate bugs in device code.

#include "cuda/emulated/machine_checks.hpp"
#include "cuda/emulated/planted_bugs.hpp"
#include "support/process.hpp"

namespace yoke::testing {
namespace {

using cuda::Context;
using emulation::Order;

/// Runs `pass` under each of the three thread orders, and returns in how many every thread gets its neighbour's index.
int orders_that_pass(decltype(planted::pass_in_block)& pass, bool barrier, int distance, int group) {
  constexpr int threads = 96;
  std::vector<int> expected(threads, -1);
  for (int own = 0; own < threads; ++own) {
    if (own + distance >= 0 && (own + distance) / group == own / group) expected[own] = own + distance;
  }
  int passed = 0;
  for (const Order order : {Order::forward, Order::backward, Order::shuffled}) {
    emulation::reset({.order = order});
    const auto body = [&](Context& context, std::span<int> result) { pass(context, barrier, distance, result); };
    if (run_on_gpu({.result_size = threads}, body) == expected) ++passed;
  }
  return passed;
}

/// Expects the kernel that `body` launches to cause a fatal error, and returns what the emulation printed about it.
std::string report_on(const std::function<void(Context&)>& body) {
  ::testing::internal::CaptureStderr();
  EXPECT_THROW(run_on_gpu({}, [&](Context& context, std::span<int> /*result*/) { body(context); }), DeviceLost);
  return ::testing::internal::GetCapturedStderr();
}

// In either direction of data flow, one thread order hides a missing barrier, so the tests try several.

TEST(PlantedBug, AMissingBlockBarrierGivesAWrongResultInSomeOrder) {
  for (const int distance : {-32, 32}) {
    EXPECT_EQ(orders_that_pass(planted::pass_in_block, true, distance, 96), 3) << distance;
    EXPECT_THAT(orders_that_pass(planted::pass_in_block, false, distance, 96), ::testing::AnyOf(1, 2)) << distance;
  }
}

TEST(PlantedBug, AMissingWarpBarrierGivesAWrongResultInSomeOrder) {
  for (const int distance : {-1, 1}) {
    EXPECT_EQ(orders_that_pass(planted::pass_in_warp, true, distance, 32), 3) << distance;
    EXPECT_EQ(orders_that_pass(planted::pass_in_warp, false, distance, 32), 1) << distance;
  }
}

TEST(PlantedBug, RelyingOnTheOrderOfBlocksShowsWithinThreeLaunches) {
  const Device device = open_gpu_for({.result_size = 9}, [](Context& context, std::span<int> result) {
    planted::number_blocks(context, &result[8], result.first(8));
  });
  EXPECT_THAT(device.submit(custom_kernel).get(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(device.submit(custom_kernel).get(), ElementsAre(7, 6, 5, 4, 3, 2, 1, 0, 8));
  const std::vector<int> shuffled = device.submit(custom_kernel).get();
  EXPECT_THAT(shuffled, ::testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_FALSE(std::ranges::is_sorted(shuffled));
}

TEST(PlantedBug, AShuffleFromALaneThatHasEndedGivesGarbage) {
  const auto body = [](Context& context, std::span<int> result) {
    planted::shuffle_with_ended_lane(context, result.data());
  };
  EXPECT_THAT(run_on_gpu({.result_size = 3}, body), ElementsAre(1, 1, Ne(1)));
}

TEST(PlantedBug, DivergentBarriersAreReported) {
  EXPECT_THAT(report_on(planted::diverge), HasSubstr("some lanes wait for their warp, and the others for their block"));
}

TEST(PlantedBug, ATrapIsReported) { EXPECT_THAT(report_on(planted::trap), HasSubstr("it trapped")); }

TEST(PlantedBug, AskingForTooLittleSharedMemoryIsReported) {
  EXPECT_THAT(report_on([](Context& context) { planted::store_in_shared(context, 127, 0); }),
              HasSubstr("too little shared memory"));
}

TEST(PlantedBug, ALaunchThatNoGpuWouldAcceptFailsItsTaskOnly) {
  const auto launching = [](unsigned threads, std::size_t shared_bytes) {
    return
        [=] { run_on_gpu({}, [&](Context& context, auto) { planted::do_nothing(context, threads, shared_bytes); }); };
  };
  EXPECT_THAT(launching(1025, 0), throws<TaskFailed>("cudaLaunchKernel failed: invalid configuration"));
  EXPECT_THAT(launching(1, 48 * kib + 1), throws<TaskFailed>("cudaLaunchKernel failed"));
  EXPECT_NO_THROW(launching(1024, 48 * kib)());
}

class PlantedBugDeathTest : public ::testing::Test {
 protected:
  PlantedBugDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(PlantedBugDeathTest, ACopyFromMemoryThatIsNotPinnedIsReported) {
  const auto copy = [](Context& context, std::span<int> result) {
    static const int pageable = 1;
    cuda::check(cudaMemcpyAsync(result.data(), &pageable, sizeof(int), cudaMemcpyHostToDevice, context.stream()), "");
  };
  EXPECT_DEATH(run_on_gpu({.result_size = 1}, copy), "broken rule: a copy reads pinned memory");
}

class OverrunDeathTest : public PlantedBugDeathTest {
 protected:
  void SetUp() override {
    if (!address_sanitizer) GTEST_SKIP() << "only AddressSanitizer sees it";
  }
};

TEST_F(OverrunDeathTest, OfGlobalMemoryIsReported) {
  const auto store_at = [](int index) {
    return run_on_gpu({.result_size = 3}, [index](Context& context, std::span<int> result) {
      planted::store_in_global(context, result.data(), index);
    });
  };
  EXPECT_THAT(store_at(2), ElementsAre(0, 0, 1));
  EXPECT_DEATH(store_at(3), "AddressSanitizer: heap-buffer-overflow.* 12-byte region");
  EXPECT_DEATH(store_at(-1), "AddressSanitizer: heap-buffer-overflow");
}

TEST_F(OverrunDeathTest, OfSharedMemoryIsReported) {
  const auto store_at = [](int index) {
    run_on_gpu({}, [index](Context& context, auto) { planted::store_in_shared(context, 32 * sizeof(int), index); });
  };
  EXPECT_NO_THROW(store_at(31));
  EXPECT_DEATH(store_at(32), "AddressSanitizer: heap-buffer-overflow.* 128-byte region");
}

TEST_F(OverrunDeathTest, ByTheHostIntoGpuMemoryIsReported) {
  const auto touch = [](Context& context, std::span<int> result) { result[0] = context.read(result.data()) + 1; };
  EXPECT_DEATH(run_on_gpu({.result_size = 4}, touch), "AddressSanitizer: use-after-poison");
}

}  // namespace
}  // namespace yoke::testing
