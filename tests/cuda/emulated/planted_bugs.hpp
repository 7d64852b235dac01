#pragma once

// Launches device code with deliberate bugs. Only the emulation ever runs it.

#include <cstddef>
#include <span>

#include "yoke/cuda.hpp"

namespace yoke::testing::planted {

/// Each thread puts its index in shared memory, and then stores that of the thread `distance` further on in its group,
/// or -1 if there is none. The group is the block or the warp. If `barrier` is set, the group synchronises in between.
void pass_in_block(const cuda::Context& context, bool barrier, int distance, std::span<int> result);
void pass_in_warp(const cuda::Context& context, bool barrier, int distance, std::span<int> result);

/// Each block stores how many blocks ran before it.
void number_blocks(const cuda::Context& context, int* counter, std::span<int> result);

void store_in_global(const cuda::Context& context, int* array, int index);
/// Stores to element `index` of a shared array of 32 elements.
void store_in_shared(const cuda::Context& context, std::size_t shared_bytes, int index);

/// Half a warp calls `__syncwarp`, and the other half calls `__syncthreads`.
void diverge(const cuda::Context& context);
/// Two lanes exchange their indices twice. Then the first shuffles once more, after the second has exited.
void shuffle_with_ended_lane(const cuda::Context& context, int* result);
void trap(const cuda::Context& context);
void do_nothing(const cuda::Context& context, unsigned threads, std::size_t shared_bytes);

}  // namespace yoke::testing::planted
