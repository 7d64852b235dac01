// Tests how arguments and results reach a kernel, and which calls a device refuses.

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, ValuesOfUpTo64BytesArriveIntact) {
  const std::array<double, 8> wide{1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_THAT(device.submit(test_kernels::echo, std::int8_t{-3}, 0.1, wide).get(),
              ElementsAre(-3, 0.1, 1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_P(EveryDevice, AnInputIsABufferAVectorOrBorrowedMemory) {
  const std::vector lent{100, 200};
  const Borrowed<int> borrowed(lent);
  const Buffer<int> sum = device.allocate<int>(2);

  stream.submit(test_kernels::add, device.upload(std::vector{1, 2}), sum);
  stream.submit(test_kernels::add, std::vector{10, 20}, sum);
  stream.submit(test_kernels::add, borrowed, sum);

  EXPECT_THAT(stream.download(sum).get(), ElementsAre(111, 222));
}

TEST_P(EveryDevice, PlanAndKernelBothReadATable) {
  const Buffer<int> source = device.upload(std::vector{10, 11, 12});
  EXPECT_THAT(device.submit(test_kernels::gather, std::vector{2U, 0U, 2U, 1U}, source).get(),
              ElementsAre(12, 10, 12, 11));
  EXPECT_THAT(waiting_for(device.submit(test_kernels::gather, std::vector{0U, 3U}, source)),
              throws<InvalidArgument>("test.gather: index 3 is not below 3"));
}

TEST_P(EveryDevice, AResultMayBeShorterThanPlanned) {
  EXPECT_THAT(device.submit(test_kernels::keep_positive, std::vector{3, -1, 0, 4}).get(), ElementsAre(3, 4));
  EXPECT_THAT(device.submit(test_kernels::keep_positive, std::vector{-1}).get(), IsEmpty());
}

TEST_P(EveryDevice, AResultStartsZeroed) {
  device.submit(test_kernels::keep_positive, std::vector(100, 7)).wait();
  EXPECT_THAT(device.submit(test_kernels::leave_result, 100U).get(), AllOf(SizeIs(100), Each(0)));
}

TEST_P(EveryDevice, AResultIsTakenOnce) {
  Future<std::vector<int>> result = device.submit(test_kernels::keep_positive, std::vector{1});
  EXPECT_THAT(result.get(), ElementsAre(1));
  EXPECT_THAT([&] { result.get(); }, throws<InvalidOperation>("taken already"));
}

TEST_P(EveryDevice, OneTaskCanBeSubmittedManyTimes) {
  const Buffer<int> sum = device.allocate<int>(1);
  const Task<void> task = test_kernels::add(std::vector{5}, sum);
  for (int i = 0; i < 3; ++i) device.submit(task);
  EXPECT_THAT(device.download(sum).get(), ElementsAre(15));
}

TEST_P(EveryDevice, APlansRefusalArrivesThroughTheEvent) {
  const Event refused = device.submit(test_kernels::add, std::vector<int>(1000), device.allocate<int>(999));
  EXPECT_THAT(waiting_for(refused), ::testing::ThrowsMessage<InvalidArgument>(::testing::StrEq(
                                        "test.add: x has 1000 elements and y has 999; they must be equally long")));
}

TEST_P(EveryDevice, RefusesAPlanWhoseWorkIsNegativeOrNotFinite) {
  using Limits = std::numeric_limits<double>;
  for (const double work : {-1.0, Limits::infinity(), Limits::quiet_NaN()}) {
    EXPECT_THAT(waiting_for(device.submit(test_kernels::team_size, work)), throws<InvalidArgument>("finite")) << work;
  }
}

TEST_P(EveryDevice, RefusesAnUnknownKernel) {
  constexpr Kernel<int> unknown{"test.unknown"};
  EXPECT_THAT(waiting_for(device.submit(unknown, 1)), throws<InvalidArgument>("test.unknown", "no such kernel"));
}

TEST_P(EveryDevice, RefusesADifferingSignatureNamingBoth) {
  constexpr Kernel<float, Out<int>> other_type{"test.fill"};
  constexpr Kernel<int, InOut<int>> other_role{"test.fill"};
  constexpr Kernel<int> other_count{"test.fill"};
  const Buffer<int> buffer = device.allocate<int>(1);

  EXPECT_THAT(waiting_for(device.submit(other_type, 1.0F, buffer)),
              throws<InvalidArgument>("called as (float32, Out<int32>)", "registered as (int32, Out<int32>)"));
  EXPECT_THAT(waiting_for(device.submit(other_role, 1, buffer)), throws<InvalidArgument>("InOut<int32>"));
  EXPECT_THAT(waiting_for(device.submit(other_count, 1)), throws<InvalidArgument>("called as (int32)"));
}

TEST_P(EveryDevice, ALoneTaskGetsEveryThreadUnlessItFixesTheirNumber) {
  const unsigned all =
      device.info().kind == DeviceKind::cpu ? device.info().threads : 1;  // on a GPU, a task is one stream
  Future<std::vector<unsigned>> lone = device.submit(test_kernels::team_size, 1e9);
  EXPECT_THAT(lone.get(), ElementsAre(all));
  EXPECT_EQ(lone.times().threads, all);
  EXPECT_THAT(device.submit(test_kernels::team_size(1e9).threads(1)).get(), ElementsAre(1));
}

TEST_P(EveryDevice, RefusesMoreThreadsThanItHas) {
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing().threads(100'000))),
              throws<InvalidArgument>("100000 threads", "has " + std::to_string(device.info().threads)));
}

}  // namespace
}  // namespace yoke::testing
