#include "cuda/card.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "yoke/cuda.hpp"
#include "yoke/units.hpp"

namespace yoke::cuda {

Fittings::Fittings(const Card& card, unsigned stations, std::size_t wanted_bytes) {
  check(cudaSetDevice(card.number), "cudaSetDevice");

  // All at once, since pinning waits for running kernels. With unified addressing, the GPU sees it at the same address.
  constexpr std::size_t station_bytes = Lane::pinned_bytes + 4096;
  void* pinned = nullptr;
  check(cudaHostAlloc(&pinned, (stations + 1) * station_bytes, cudaHostAllocMapped), "cudaHostAlloc");
  pinned_.reset(pinned);
  for (unsigned index = 0; index <= stations; ++index) {
    std::byte* own = static_cast<std::byte*>(pinned) + index * station_bytes;
    stations_.push_back({Lane(own), new (own + Lane::pinned_bytes) std::atomic<unsigned>(0)});
  }

  // The rest is for kernels' code and stacks, and for what the pool wastes.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
  budget_bytes_ = std::min(free_bytes / 8 * 7, wanted_bytes == 0 ? SIZE_MAX : wanted_bytes);

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, card.number};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  pool_.reset(pool);
  // Otherwise each wait would hand the pool's free memory back to the driver.
  std::uint64_t kept_bytes = budget_bytes_;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "cudaMemPoolSetAttribute");
}

std::byte* Fittings::allocate(std::size_t bytes, const Lane& lane) const {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), lane.stream());
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory(
        fmt::format("the GPU has no room for {}, though the device's budget of {} has; if others use the GPU too, "
                    "give the device less memory",
                    format_bytes(bytes), format_bytes(budget_bytes_)));
  }
  check(status, "cudaMallocFromPoolAsync");
  return static_cast<std::byte*>(memory);
}

void Fittings::free(std::byte* memory, const Lane& lane) {
  if (memory) check(cudaFreeAsync(memory, lane.stream()), "cudaFreeAsync");
}

}  // namespace yoke::cuda
