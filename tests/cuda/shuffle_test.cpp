// Tests that warp shuffles behave as NVIDIA's CUDA programming guide says, both in the emulation and on a real GPU.

#include "cuda/gpu_test.hpp"
#include "cuda/launches.hpp"

namespace yoke::testing {
namespace {

using launches::Shuffle;
using GpuShuffle = GpuTest;

/// A thread's index, and the first and last index of its group of `width` threads.
struct ThreadInGroup {
  int own;
  int first;
  int last;
};

void expect_sources(Shuffle kind, int (*source)(ThreadInGroup thread, int operand)) {
  constexpr int threads = 64;
  constexpr int operands = 32;
  for (const int width : {1, 2, 4, 8, 16, 32}) {
    const auto shuffle_by_each = [&](cuda::Context& context, std::span<int> result) {
      for (int operand = 0; operand < operands; ++operand, result = result.subspan(threads)) {
        launches::shuffle(context, kind, operand, width, result.data());
      }
    };
    const std::vector<int> got = run_on_gpu({.result_size = std::size_t{operands} * threads}, shuffle_by_each);
    for (int index = 0; index < operands * threads; ++index) {
      const int own = index % threads;
      const int first = own - own % width;
      ASSERT_EQ(got[index], source({own, first, first + width - 1}, index / threads))
          << "thread " << own << ", operand " << index / threads << ", width " << width;
    }
  }
}

TEST_F(GpuShuffle, AnIndexWrapsWithinTheGroup) {
  expect_sources(Shuffle::indexed, [](ThreadInGroup thread, int index) {
    return thread.first + index % (thread.last - thread.first + 1);
  });
}

TEST_F(GpuShuffle, UpLeavesAGroupsLowerLanesUnchanged) {
  expect_sources(Shuffle::up, [](ThreadInGroup thread, int distance) {
    return thread.own - distance >= thread.first ? thread.own - distance : thread.own;
  });
}

TEST_F(GpuShuffle, DownLeavesAGroupsUpperLanesUnchanged) {
  expect_sources(Shuffle::down, [](ThreadInGroup thread, int distance) {
    return thread.own + distance <= thread.last ? thread.own + distance : thread.own;
  });
}

TEST_F(GpuShuffle, AButterflyReachesEarlierGroupsButNotLaterOnes) {
  expect_sources(Shuffle::butterfly, [](ThreadInGroup thread, int flipped) {
    return (thread.own ^ flipped) <= thread.last ? thread.own ^ flipped : thread.own;
  });
}

}  // namespace
}  // namespace yoke::testing
