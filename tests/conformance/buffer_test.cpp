// Tests allocating, slicing and copying buffers.

#include <numeric>

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, AllocatesZerosEvenInRecycledMemory) {
  for (const std::size_t size : {std::size_t{1}, std::size_t{1000}, mib}) {
    SCOPED_TRACE(size);
    device.submit(test_kernels::fill, -1, device.allocate<int>(size)).wait();
    EXPECT_TRUE(device.download(device.allocate<int>(size)).get() == std::vector<int>(size));
  }
}

TEST_P(EveryDevice, UploadCopiesBeforeItReturns) {
  std::vector host{1, 2, 3};
  const Buffer<int> buffer = device.upload(host);
  host.assign(3, 0);

  EXPECT_EQ(buffer.size(), 3);
  EXPECT_THAT(device.download(buffer).get(), ElementsAre(1, 2, 3));
}

TEST_P(EveryDevice, LargeBufferSurvivesTheRoundTrip) {
  std::vector<int> host(mib + 7);
  std::iota(host.begin(), host.end(), 0);
  EXPECT_TRUE(device.download(device.upload(host)).get() == host);
}

TEST_P(EveryDevice, HostDataAndResultsOfAnySizeArriveIntact) {
  // These sizes straddle the points where a transport sends an array separately, splits it, and wraps its ring buffer.
  for (const std::size_t bytes : {32 * kib, 32 * kib + 4, 128 * kib, 128 * kib + 4, 2 * mib - 4, 3 * mib + 4}) {
    std::vector<int> host(bytes / sizeof(int));
    std::iota(host.begin(), host.end(), 1);
    std::vector<std::uint32_t> indices(host.size());
    std::iota(indices.begin(), indices.end(), 0);
    EXPECT_TRUE(device.submit(test_kernels::gather, std::move(indices), std::vector(host)).get() == host) << bytes;
  }
}

TEST_P(EveryDevice, BuffersStartOnA64ByteBoundary) {
  for (const std::size_t size : {1, 3, 17, 1000, 1'000'000}) {
    EXPECT_THAT(device.submit(test_kernels::misalignment, device.allocate<int>(size)).get(), ElementsAre(0)) << size;
  }
}

TEST_P(EveryDevice, SlicesShareTheirBuffersMemory) {
  const Buffer<int> whole = device.upload(std::vector{0, 10, 20, 30, 40});
  const Buffer<int> inner = whole.slice(1, 3).slice(1, 2);
  device.submit(test_kernels::increment, inner);

  EXPECT_THAT(device.download(inner).get(), ElementsAre(21, 31));
  EXPECT_THAT(device.download(whole).get(), ElementsAre(0, 10, 21, 31, 40));
}

TEST_P(EveryDevice, SliceKeepsTheMemoryResident) {
  const Buffer<int> part = device.upload(std::vector{1, 2, 3}).slice(2, 1);
  EXPECT_EQ(device.status().memory_used_bytes, 3 * sizeof(int));
  EXPECT_THAT(device.download(part).get(), ElementsAre(3));
}

TEST_P(EveryDevice, RefusesASlicePastTheEnd) {
  const Buffer<int> buffer = device.allocate<int>(4);
  EXPECT_THAT([&] { buffer.slice(2, 3); }, throws<InvalidArgument>("3 elements from 2", "buffer of 4"));
  EXPECT_THROW(buffer.slice(5, 0), InvalidArgument);
  EXPECT_THROW(buffer.slice(1, SIZE_MAX), InvalidArgument);
  EXPECT_THROW(buffer.slice(0, 2).slice(0, 3), InvalidArgument);
}

TEST_P(EveryDevice, WriteOverwritesOnlyItsSlice) {
  const Buffer<int> buffer = device.allocate<int>(4);
  stream.write(std::vector{7, 8}, buffer.slice(1, 2));
  EXPECT_THAT(stream.download(buffer).get(), ElementsAre(0, 7, 8, 0));
}

TEST_P(EveryDevice, CopiesBetweenOverlappingSlices) {
  const Buffer<int> buffer = device.upload(std::vector{1, 2, 3, 4});
  stream.copy(buffer.slice(0, 3), buffer.slice(1, 3));
  EXPECT_THAT(stream.download(buffer).get(), ElementsAre(1, 1, 2, 3));
}

TEST_P(EveryDevice, TransferOfAnotherSizeFailsNamingBoth) {
  const Buffer<int> buffer = device.allocate<int>(3);
  const auto names_both = throws<InvalidArgument>("8 bytes", "destination 12");
  EXPECT_THAT(waiting_for(device.write(std::vector{1, 2}, buffer)), names_both);
  EXPECT_THAT(waiting_for(device.copy(device.allocate<int>(2), buffer)), names_both);
  EXPECT_THAT(waiting_for(device.copy(open_device().allocate<int>(2), buffer)), names_both);
}

TEST_P(EveryDevice, CopyFromAnotherDeviceIsOrderedBetweenWritesToItsSource) {
  const Device other = open_device();
  const Buffer<int> source = other.allocate<int>(2);
  const Buffer<int> destination = device.allocate<int>(2);
  const Gate gate;

  other.submit(test_kernels::hold_then_fill, gate.id(), 5, source);
  const Event copied = device.copy(source, destination);
  other.submit(test_kernels::fill, 6, source);
  EXPECT_FALSE(copied.ready());
  gate.open();

  EXPECT_THAT(device.download(destination).get(), ElementsAre(5, 5));
  EXPECT_THAT(other.download(source).get(), ElementsAre(6, 6));
}

TEST_P(EveryDevice, EmptyBuffersWorkEverywhere) {
  const Buffer<int> empty = device.allocate<int>(0);
  stream.submit(test_kernels::add, std::vector<int>{}, empty);
  stream.write(std::vector<int>{}, empty);
  stream.copy(device.upload(std::vector<int>{}), empty);
  stream.copy(open_device().allocate<int>(0), empty);
  stream.copy(empty, device.allocate<int>(2).slice(2, 0));

  EXPECT_THAT(stream.download(empty).get(), IsEmpty());
}

TEST_P(EveryDevice, RefusesForeignAndNullBuffersAtSubmission) {
  const Buffer<int> own = device.allocate<int>(1);
  const Buffer<int> foreign = open_device().allocate<int>(1);

  EXPECT_THAT([&] { stream.submit(test_kernels::add, own, foreign); },
              throws<InvalidArgument>("test.add", "argument 2", "another device"));
  EXPECT_THAT([&] { stream.submit(test_kernels::increment, Buffer<int>()); }, throws<InvalidArgument>("nothing"));
  EXPECT_THROW(stream.download(foreign).get(), InvalidArgument);
  EXPECT_THROW(stream.copy(own, foreign), InvalidArgument);
  EXPECT_NO_THROW(stream.mark().wait());
}

}  // namespace
}  // namespace yoke::testing
