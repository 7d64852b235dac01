// Tests many host threads that use one device at the same time.

#include <atomic>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

constexpr int submitters = 6;
constexpr int tasks_each = 300;

void on_many_threads(const std::function<void(int thread)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(submitters);
  for (int thread = 0; thread < submitters; ++thread) threads.emplace_back(body, thread);
}

TEST_P(EveryDevice, ManyThreadsShareAStreamABufferAndASmallQueue) {
  const Device bounded = open_device({.queue_tasks = 16});
  const Stream shared = bounded.stream();
  const Buffer<int> counter = bounded.allocate<int>(1);
  on_many_threads([&](int thread) {
    const std::array<Queue, 3> queues{bounded, shared, bounded.stream()};
    for (int i = 0; i < tasks_each; ++i) queues.at(thread % 3).submit(test_kernels::increment, counter);
  });

  EXPECT_THAT(bounded.download(counter).get(), ElementsAre(submitters * tasks_each));
}

TEST_P(EveryDevice, ManyThreadsEachGetTheirOwnResultsWithinASmallBudget) {
  const Device small = open_device({.memory_bytes = 4 * kib * (submitters + 2)});
  on_many_threads([&](int thread) {
    for (int i = 1; i <= tasks_each / 6; ++i) {
      const std::vector expected(kib, thread * tasks_each + i);
      ASSERT_TRUE(small.run(test_kernels::keep_positive(small.upload(expected))) == expected);
    }
  });

  EXPECT_LE(small.status().memory_peak_bytes, small.info().memory_bytes);
}

TEST_P(EveryDevice, BlockingAndRefusedSubmittersShareAQueueOfOne) {
  const Device bounded = open_device({.queue_tasks = 1, .queue_bytes = sizeof(int)});
  const Buffer<int> sum = bounded.allocate<int>(1);
  std::atomic<int> accepted = 0;
  on_many_threads([&](int thread) {
    const Task<void> task = test_kernels::add(std::vector{1}, sum);
    for (int i = 0; i < tasks_each / 6; ++i) {
      if (thread % 2 == 0) bounded.submit(task);
      if (thread % 2 == 0 || bounded.try_submit(task)) ++accepted;
    }
  });

  EXPECT_THAT(bounded.download(sum).get(), ElementsAre(accepted.load()));
}

TEST_P(EveryDevice, ATaskRacedByCancellationEitherRunsOrIsCancelled) {
  on_many_threads([&](int /*thread*/) {
    const Buffer<int> counter = device.allocate<int>(1);
    int ran = 0;
    for (int i = 0; i < tasks_each; ++i) {
      const Event task = device.submit(test_kernels::increment, counter);
      if (i % 2 == 0) std::this_thread::yield();
      if (!task.cancel()) ++ran;
      device.clear_failure(counter);
    }
    EXPECT_THAT(device.download(counter).get(), ElementsAre(ran));
  });
}

}  // namespace
}  // namespace yoke::testing
