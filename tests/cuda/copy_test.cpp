// Tests copies to, from and within the GPU, and that fresh memory is zeroed.

#include <cstring>

#include "cuda/gpu_test.hpp"
#include "cuda/launches.hpp"
#include "support/private_server.hpp"

namespace yoke::testing {
namespace {

using Bytes = std::vector<unsigned char>;

/// Copies pass through two staging halves of 1 MiB. These sizes lie around the end of each half, and beyond both.
constexpr std::array staged_sizes{std::size_t{1}, std::size_t{257}, mib - 1,     mib,
                                  mib + 1,        2 * mib,          2 * mib + 1, 4 * mib + 3};

/// Returns test data with an odd period, so that no two staged pieces of a copy are equal.
Bytes pattern(std::size_t size, std::size_t phase = 0) {
  Bytes bytes(size);
  constexpr std::size_t period = 251;
  for (std::size_t i = 0; i < std::min(size, period); ++i) bytes[i] = (i + phase) % period + 1;
  for (std::size_t done = period; done < size; done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, size - done));
  }
  return bytes;
}

TEST_P(GpuCopies, UploadsOfOddSizesComeBackWhole) {
  const Device device = open_gpu();
  const PrivateServer server("unix", device);
  for (const Device& uploader : {device, server.connect()}) {
    for (const std::size_t size : staged_sizes) {
      const Bytes bytes = pattern(size, size);
      EXPECT_TRUE(uploader.download(uploader.upload(bytes)).get() == bytes) << size << " to " << uploader.info().name;
    }
  }
}

TEST_P(GpuCopies, WritesAndCopiesAtOddOffsetsTouchOnlyTheirSlices) {
  const Device device = open_gpu();
  for (const std::size_t size : staged_sizes) {
    const Buffer<unsigned char> written = device.allocate<unsigned char>(size + 5);
    const Buffer<unsigned char> copied = device.allocate<unsigned char>(size + 5);
    device.write(pattern(size), written.slice(3, size));
    device.copy(written.slice(2, size + 2), copied.slice(0, size + 2));

    Bytes expected(size + 5);
    std::ranges::copy(pattern(size), &expected[1]);
    EXPECT_TRUE(device.download(copied).get() == expected) << size;
  }
}

TEST_P(GpuCopies, OverlappingCopiesMoveTheBytesInEitherDirection) {
  const Device device = open_gpu();
  constexpr std::size_t size = 4 * mib + 3;
  using Offsets = std::pair<std::size_t, std::size_t>;
  for (const auto& [from, to] : {Offsets{0, 1}, {1, 0}, {0, 3 * mib}, {3 * mib, 0}, {0, size - 1}, {7, 7}}) {
    Bytes model = pattern(size + std::max(from, to));
    const Buffer<unsigned char> buffer = device.upload(model);
    device.copy(buffer.slice(from, size), buffer.slice(to, size));

    std::memmove(&model[to], &model[from], size);
    EXPECT_TRUE(device.download(buffer).get() == model) << from << " to " << to;
  }
}

TEST_P(GpuCopies, AKernelMayChangeWhatItHasWrittenAtOnce) {
  const std::vector<int> numbers = counting(mib);
  const std::vector<int> written = run_on_gpu({.result_size = mib}, [&](cuda::Context& context, std::span<int> result) {
    for (std::size_t done = 0, size = 1; done < mib; done += size, size = std::min(3 * size, mib - done)) {
      std::vector<int> piece(&numbers[done], &numbers[done] + size);
      context.write(std::span<const int>(piece), &result[done]);
      std::ranges::fill(piece, 0);
    }
  });
  EXPECT_TRUE(written == numbers);
}

TEST_P(GpuCopies, AKernelReadsWhatItHasJustWritten) {
  const std::vector<int> numbers = counting(mib / 2 + 9);
  run_on_gpu({.result_size = numbers.size()}, [&](cuda::Context& context, std::span<int> result) {
    for (const std::size_t skipped : {0, 1, 2}) {
      context.write(std::span(numbers).subspan(skipped), result.data());
      std::vector<int> found(numbers.size() - skipped);
      context.read(result.data(), std::span(found));
      EXPECT_TRUE(std::equal(found.begin(), found.end(), &numbers[skipped])) << skipped;
    }
  });
}

TEST_P(GpuCopies, AResultHasTheSizeThatItsKernelShrankItTo) {
  const Device device = open_gpu();
  for (const std::size_t kept : {std::size_t{0}, std::size_t{1}, mib / sizeof(int) + 1}) {
    std::vector<int> source = counting(kept);
    source.resize(kept + 1000);
    EXPECT_TRUE(device.submit(test_kernels::keep_positive, std::move(source)).get() == counting(kept)) << kept;
  }
}

// With one stream, the GPU's memory pool reuses the memory that was just freed.
TEST_P(GpuCopies, FreshBuffersAndResultsAreZero) {
  const Device device = open_gpu({.threads = 1});
  for (const std::size_t size : {std::size_t{3}, mib + 1}) {
    device.submit(test_kernels::fill, -1, device.allocate<int>(size)).wait();
    EXPECT_TRUE(device.download(device.allocate<int>(size)).get() == std::vector<int>(size)) << size;

    device.submit(test_kernels::add, std::vector(size, -1), device.allocate<int>(size)).wait();
    EXPECT_TRUE(device.submit(test_kernels::leave_result, size).get() == std::vector<int>(size)) << size;
  }
}

TEST_P(GpuCopies, AServersClientFindsItsScratchZero) {
  const auto read_then_overwrite = [](cuda::Context& context, std::span<int> result) {
    auto* scratch = reinterpret_cast<int*>(context.scratch().data());
    launches::add(context, {scratch, result.size()}, result);
    launches::fill(context, -1, {scratch, result.size()});
  };
  const PrivateServer server("unix", open_gpu_for({.scratch_bytes = 4 * kib, .result_size = kib}, read_then_overwrite));
  for (int client = 0; client < 2; ++client) {
    EXPECT_THAT(server.connect().submit(custom_kernel).get(), AllOf(SizeIs(kib), Each(0)));
  }
}

INSTANTIATE_TEST_SUITE_P(Default, GpuCopies, ::testing::Values([] {}));

}  // namespace
}  // namespace yoke::testing
