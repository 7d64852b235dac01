#include "cuda/emulated/planted_bugs.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::testing::planted {
namespace {

using Numbers = std::array<int, 96>;
using ShortArray = std::array<int, 32>;

template <bool WholeBlock>
__global__ void pass(bool barrier, int distance, int* result) {
  auto& numbers = cuda::shared_memory<Numbers>();
  const auto own = static_cast<int>(threadIdx.x);
  numbers[own] = own;
  if (barrier) WholeBlock ? __syncthreads() : __syncwarp();
  const int group = WholeBlock ? static_cast<int>(blockDim.x) : 32;
  const int position = own % group + distance;
  result[own] = position >= 0 && position < group ? numbers[own + distance] : -1;
}

__global__ void take_number(int* counter, int* result) { result[blockIdx.x] = atomicAdd(counter, 1); }

__global__ void store(int* array, int index) { array[index] = 1; }

__global__ void store_shared(int index) { store(cuda::shared_memory<ShortArray>().data(), index); }

__global__ void wait_at_two_barriers() { threadIdx.x < 16 ? __syncwarp() : __syncthreads(); }

__global__ void shuffle_too_often(int* result) {
  for (unsigned round = 0; round < (threadIdx.x == 0 ? 3U : 2U); ++round) {
    const int got = __shfl_xor_sync(~0U, static_cast<int>(threadIdx.x), 1);
    if (threadIdx.x == 0) result[round] = got;
  }
}

__global__ void trap_in_one_thread() {
  if (threadIdx.x == 40) __trap();
  __syncthreads();
}

__global__ void idle() {}

cuda::Shape block_for(std::span<int> result) {
  return {.threads = static_cast<unsigned>(result.size()), .shared_bytes = sizeof(Numbers)};
}

}  // namespace

void pass_in_block(const cuda::Context& context, bool barrier, int distance, std::span<int> result) {
  cuda::launch(context, block_for(result), pass<true>, barrier, distance, result.data());
}

void pass_in_warp(const cuda::Context& context, bool barrier, int distance, std::span<int> result) {
  cuda::launch(context, block_for(result), pass<false>, barrier, distance, result.data());
}

void number_blocks(const cuda::Context& context, int* counter, std::span<int> result) {
  cuda::launch(context, {.blocks = static_cast<unsigned>(result.size())}, take_number, counter, result.data());
}

void store_in_global(const cuda::Context& context, int* array, int index) {
  cuda::launch(context, {}, store, array, index);
}

void store_in_shared(const cuda::Context& context, std::size_t shared_bytes, int index) {
  cuda::launch(context, {.shared_bytes = shared_bytes}, store_shared, index);
}

void diverge(const cuda::Context& context) { cuda::launch(context, {.threads = 32}, wait_at_two_barriers); }

void shuffle_with_ended_lane(const cuda::Context& context, int* result) {
  cuda::launch(context, {.threads = 32}, shuffle_too_often, result);
}

void trap(const cuda::Context& context) { cuda::launch(context, {.blocks = 5, .threads = 64}, trap_in_one_thread); }

void do_nothing(const cuda::Context& context, unsigned threads, std::size_t shared_bytes) {
  cuda::launch(context, {.threads = threads, .shared_bytes = shared_bytes}, idle);
}

}  // namespace yoke::testing::planted
