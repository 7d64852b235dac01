// Tests how a task's failure propagates through streams, events and buffers.

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

/// Submits a task that fails instead of writing `buffer`, so that later readers of the buffer fail too.
void poison(const Device& device, const Buffer<int>& buffer) {
  device.submit(test_kernels::fail_on, std::vector<int>{}, buffer);
}

TEST_P(EveryDevice, FailureReachesDependantsAndSparesOtherStreams) {
  const Buffer<int> skipped = device.upload(std::vector{0});
  const Buffer<int> counter = device.upload(std::vector{0});
  const Stream other_stream = device.stream();

  stream.submit(test_kernels::fail);
  const Event dependant = stream.submit(test_kernels::increment, skipped);
  other_stream.submit(test_kernels::increment, counter);

  EXPECT_THAT(waiting_for(dependant), throws<TaskFailed>("test.fail: on purpose"));
  EXPECT_THAT(other_stream.download(counter).get(), ElementsAre(1));
  other_stream.clear_failure(skipped);
  EXPECT_THAT(other_stream.download(skipped).get(), ElementsAre(0));
}

TEST_P(EveryDevice, AStreamKeepsItsFirstFailureHoweverLongTheChain) {
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  stream.submit(test_kernels::fail);
  for (int i = 0; i < 3000; ++i) stream.submit(test_kernels::fail_with, ErrorCode::io);
  const Event early = stream.mark();
  gate.open();

  const auto names_the_first =
      ::testing::ThrowsMessage<TaskFailed>(::testing::StrEq("skipped, as it depends on test.fail: on purpose"));
  EXPECT_THAT(waiting_for(early), names_the_first);
  EXPECT_THAT(waiting_for(stream.mark()), names_the_first);
}

TEST_P(EveryDevice, AKernelsErrorKeepsItsTypeAndText) {
  const auto failing = [&](ErrorCode code) { return waiting_for(device.submit(test_kernels::fail_with, code)); };
  const std::string text = "test.fail_with: on purpose";
  EXPECT_THAT(failing(ErrorCode::invalid_argument), throws<InvalidArgument>(text));
  EXPECT_THAT(failing(ErrorCode::invalid_operation), throws<InvalidOperation>(text));
  EXPECT_THAT(failing(ErrorCode::out_of_memory), throws<OutOfMemory>(text));
  EXPECT_THAT(failing(ErrorCode::task_failed), throws<TaskFailed>(text));
  EXPECT_THAT(failing(ErrorCode::cancelled), throws<Cancelled>(text));
  EXPECT_THAT(failing(ErrorCode::bad_input), throws<BadInput>(text));
  EXPECT_THAT(failing(ErrorCode::io), throws<IoError>(text));
}

TEST_P(EveryDevice, FailurePropagatesThroughAPendingOrCompletedEvent) {
  const Device other = open_device();
  const Gate gate;
  stream.submit(test_kernels::hold, gate.id());
  const Task<void> dependant = test_kernels::nothing().after(stream.submit(test_kernels::fail));
  const std::array early{device.submit(dependant), other.submit(dependant)};
  gate.open();

  for (const Event& event : early) EXPECT_THAT(waiting_for(event), throws<TaskFailed>("test.fail"));
  EXPECT_THAT(waiting_for(device.submit(dependant)), throws<TaskFailed>("test.fail"));
  EXPECT_THAT(waiting_for(other.submit(dependant)), throws<TaskFailed>("test.fail"));
}

TEST_P(EveryDevice, ARefusedTaskFailsItsDependants) {
  const Buffer<int> buffer = device.allocate<int>(2);
  stream.submit(test_kernels::add, std::vector{1}, buffer);

  EXPECT_THAT(waiting_for(stream.mark()), throws<TaskFailed>("equally long"));
  EXPECT_THAT(waiting_for(device.download(buffer)), throws<TaskFailed>("equally long"));
}

TEST_P(EveryDevice, AFailedTaskPoisonsOnlyWhatItShouldHaveWritten) {
  const Buffer<int> buffer = device.upload(std::vector{1, 2, 3});
  device.submit(test_kernels::fail_on, buffer.slice(0, 1), buffer.slice(1, 1));
  device.submit(test_kernels::increment, buffer.slice(0, 1));

  EXPECT_THAT(waiting_for(device.download(buffer)), throws<TaskFailed>("test.fail_on"));
  EXPECT_THAT(device.download(buffer.slice(0, 1)).get(), ElementsAre(2));
  EXPECT_THAT(device.download(buffer.slice(2, 1)).get(), ElementsAre(3));
}

TEST_P(EveryDevice, PoisonSpreadsToWhatIsComputedOrCopiedFromIt) {
  const Device other = open_device();
  const Buffer<int> source = device.allocate<int>(1);
  const Buffer<int> sum = device.allocate<int>(1);
  const Buffer<int> far = other.allocate<int>(1);
  poison(device, source);
  device.submit(test_kernels::add, source, sum);
  other.copy(sum, far);

  EXPECT_THAT(waiting_for(other.download(far)), throws<TaskFailed>("test.fail_on"));
}

TEST_P(EveryDevice, PoisonOutlastsMuchOtherUseOfTheBuffer) {
  const Buffer<int> buffer = device.allocate<int>(300);
  poison(device, buffer.slice(0, 1));
  for (std::size_t i = 1; i < buffer.size(); ++i) device.submit(test_kernels::increment, buffer.slice(i, 1)).wait();
  EXPECT_THROW(device.download(buffer.slice(0, 1)).get(), TaskFailed);
}

TEST_P(EveryDevice, OverwritingClearsThePoisonOfThoseBytes) {
  const Buffer<int> buffer = device.allocate<int>(3);
  poison(device, buffer);
  device.submit(test_kernels::fill, 7, buffer.slice(0, 1));
  device.write(std::vector{8}, buffer.slice(1, 1));

  EXPECT_THAT(device.download(buffer.slice(0, 2)).get(), ElementsAre(7, 8));
  EXPECT_THROW(device.download(buffer.slice(2, 1)).get(), TaskFailed);
}

TEST_P(EveryDevice, ATaskCannotClearThePoisonOfWhatItAlsoReads) {
  const Buffer<int> buffer = device.allocate<int>(1);
  poison(device, buffer);
  EXPECT_THROW(device.copy(buffer, buffer).wait(), TaskFailed);
  EXPECT_THROW(device.submit(test_kernels::increment, buffer).wait(), TaskFailed);
}

TEST_P(EveryDevice, ClearFailureLetsLaterTasksReadTheBufferAsItIs) {
  const Buffer<int> buffer = device.upload(std::vector{1, 2});
  poison(device, buffer);
  const Event before = device.download(buffer);
  device.clear_failure(buffer);

  EXPECT_THAT(device.download(buffer).get(), ElementsAre(1, 2));
  EXPECT_THROW(before.wait(), TaskFailed);
}

}  // namespace
}  // namespace yoke::testing
