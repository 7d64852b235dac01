#include "cuda/gpu_resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "yoke/cuda.hpp"
#include "yoke/units.hpp"

namespace yoke::cuda {

GpuResources::GpuResources(const Gpu& gpu, unsigned slots, std::size_t wanted_bytes) {
  check(cudaSetDevice(gpu.number), "cudaSetDevice");

  // Pin the memory of all slots in one call, because pinning waits for running kernels. With unified addressing, the
  // GPU sees this memory at the same address as the host.
  constexpr std::size_t slot_bytes = StagedStream::pinned_bytes + 4096;
  void* pinned = nullptr;
  check(cudaHostAlloc(&pinned, (slots + 1) * slot_bytes, cudaHostAllocMapped), "cudaHostAlloc");
  pinned_.reset(pinned);
  for (unsigned index = 0; index <= slots; ++index) {
    std::byte* own = static_cast<std::byte*>(pinned) + index * slot_bytes;
    slots_.push_back({StagedStream(own), new (own + StagedStream::pinned_bytes) std::atomic<unsigned>(0)});
  }

  // Leave an eighth of the free memory for kernels' code and stacks, and for the pool's fragmentation.
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
  budget_bytes_ = std::min(free_bytes / 8 * 7, wanted_bytes == 0 ? SIZE_MAX : wanted_bytes);

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, gpu.number};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  pool_.reset(pool);
  // Let the pool keep its free memory. By default, each synchronisation would return it to the driver.
  std::uint64_t kept_bytes = budget_bytes_;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "cudaMemPoolSetAttribute");
}

std::byte* GpuResources::allocate(std::size_t bytes, const StagedStream& staged_stream) const {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), staged_stream.stream());
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory(
        fmt::format("the GPU has no room for {}, though the device's budget of {} has; if others use the GPU too, "
                    "give the device less memory",
                    format_bytes(bytes), format_bytes(budget_bytes_)));
  }
  check(status, "cudaMallocFromPoolAsync");
  return static_cast<std::byte*>(memory);
}

void GpuResources::allow_access(int own, int peer) {
  if (!peers_.insert(peer).second) return;
  int can_access = 0;
  check(cudaDeviceCanAccessPeer(&can_access, peer, own), "cudaDeviceCanAccessPeer");
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, peer}, cudaMemAccessFlagsProtReadWrite};
  if (can_access != 0) check(cudaMemPoolSetAccess(pool_.get(), &access, 1), "cudaMemPoolSetAccess");
}

void GpuResources::free(std::byte* memory, const StagedStream& staged_stream) {
  if (memory) check(cudaFreeAsync(memory, staged_stream.stream()), "cudaFreeAsync");
}

}  // namespace yoke::cuda
