// Tests that tasks with conflicting accesses to a buffer run in submission order, and that others run concurrently.

#include <random>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

// In the first three tests a second thread is idle, so only the dependency keeps the later task from running early.

TEST_P(EveryParallelDevice, AReadWaitsForAnEarlierWriteOnAnotherStream) {
  const Buffer<int> buffer = device.allocate<int>(3);
  const Gate gate;
  stream.submit(test_kernels::hold_then_fill, gate.id(), 1, buffer.slice(0, 2));
  auto read = device.stream().download(buffer.slice(1, 2));
  gate.await_arrivals();
  EXPECT_EQ(device.status().queued, 1);
  gate.open();

  EXPECT_THAT(read.get(), ElementsAre(1, 0));
}

TEST_P(EveryParallelDevice, AWriteWaitsForAnEarlierReadOnAnotherStream) {
  const Buffer<int> buffer = device.upload(std::vector{1, 2, 3});
  const Gate gate;
  auto read = stream.submit(test_kernels::hold_then_read, gate.id(), buffer.slice(0, 2));
  device.stream().submit(test_kernels::fill, 9, buffer.slice(1, 2));
  gate.await_arrivals();
  EXPECT_EQ(device.status().queued, 1);
  gate.open();

  EXPECT_THAT(read.get(), ElementsAre(1, 2));
  EXPECT_THAT(device.download(buffer).get(), ElementsAre(1, 9, 9));
}

TEST_P(EveryParallelDevice, AWriteWaitsForAnEarlierWriteOnAnotherStream) {
  const Buffer<int> buffer = device.allocate<int>(3);
  const Gate gate;
  stream.submit(test_kernels::hold_then_fill, gate.id(), 1, buffer.slice(0, 2));
  device.stream().submit(test_kernels::fill, 2, buffer.slice(1, 2));
  gate.await_arrivals();
  EXPECT_EQ(device.status().queued, 1);
  gate.open();

  EXPECT_THAT(device.download(buffer).get(), ElementsAre(1, 2, 2));
}

TEST_P(EveryParallelDevice, WritersOfDisjointSlicesRunConcurrently) {
  const Buffer<int> buffer = device.allocate<int>(4);
  const Gate gate;
  device.submit(test_kernels::hold_then_fill, gate.id(), 1, buffer.slice(0, 2));
  device.submit(test_kernels::hold_then_fill, gate.id(), 2, buffer.slice(2, 2));
  gate.await_arrivals(2);
  gate.open();

  EXPECT_THAT(device.download(buffer).get(), ElementsAre(1, 1, 2, 2));
}

TEST_P(EveryParallelDevice, ReadersOfTheSameBytesRunConcurrently) {
  const Buffer<int> buffer = device.upload(std::vector{4});
  const Gate gate;
  device.submit(test_kernels::hold_then_read, gate.id(), buffer);
  device.submit(test_kernels::hold_then_read, gate.id(), buffer);
  gate.await_arrivals(2);

  EXPECT_EQ(device.status().running, 2);
}

TEST_P(EveryParallelDevice, CancellingATaskKeepsThoseAroundItInOrder) {
  const Buffer<int> buffer = device.allocate<int>(1);
  const Gate gate;
  device.submit(test_kernels::hold_then_fill, gate.id(), 1, buffer);
  const Event middle = device.submit(test_kernels::fill, 2, buffer);
  const Event last = device.submit(test_kernels::fill, 3, buffer);
  gate.await_arrivals();
  EXPECT_TRUE(middle.cancel());
  device.submit(test_kernels::nothing).wait();
  EXPECT_FALSE(last.ready());
  gate.open();

  EXPECT_THAT(device.download(buffer).get(), ElementsAre(3));
}

/// Submits random tasks on random slices to a device, and applies them in sequence to a model in host memory.
class MirroredProgram {
 public:
  MirroredProgram(const Device& device, unsigned seed)
      : random_(seed),
        queues_{device, device, device.stream(), device.stream()},
        buffer_(device.allocate<int>(model_.size())) {}

  void add_task() {
    const std::size_t count = below(model_.size() / 4);
    const std::size_t from = below(model_.size() - count + 1);
    const std::size_t to = below(model_.size() - count + 1);
    const std::span<int> source = std::span(model_).subspan(from, count);
    const std::span<int> target = std::span(model_).subspan(to, count);
    const Queue& queue = queues_[below(queues_.size())];
    const auto value = static_cast<int>(below(1000));  // also the priority, to tempt the device to reorder

    switch (below(4)) {
      case 0:
        std::ranges::fill(target, value);
        queue.submit(test_kernels::fill(value, buffer_.slice(to, count)).priority(value));
        break;
      case 1:
        reads_.emplace_back(queue.download(buffer_.slice(from, count)), std::vector(source.begin(), source.end()));
        break;
      default:
        test_kernels::stir_reference(value, source, target);
        queue.submit(test_kernels::stir(value, buffer_.slice(from, count), buffer_.slice(to, count)).priority(value));
    }
  }

  void expect_agreement() {
    for (auto& [read, expected] : reads_) ASSERT_EQ(read.get(), expected);
    EXPECT_EQ(queues_[0].download(buffer_).get(), model_);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::mt19937 random_;
  std::vector<Queue> queues_;
  std::vector<int> model_ = std::vector<int>(64);
  Buffer<int> buffer_;
  std::vector<std::pair<Future<std::vector<int>>, std::vector<int>>> reads_;
};

TEST_P(EveryDevice, RandomTasksOnOverlappingSlicesMatchASequentialModel) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    MirroredProgram program(device, seed);
    const Gate gate;
    occupy(device, gate);
    for (int i = 0; i < 150; ++i) program.add_task();  // these wait in the queue
    gate.open();
    for (int i = 0; i < 150; ++i) program.add_task();  // these race with the running ones
    program.expect_agreement();
  }
}

}  // namespace
}  // namespace yoke::testing
