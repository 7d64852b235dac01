// Emulates the functions of the CUDA runtime that yoke calls. Tests link these in place of the real ones.

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <memory>

#include "emulation/grid.hpp"
#include "emulation/machine.hpp"

namespace yoke::emulation {
namespace {

thread_local int current_gpu = 0;

/// Emulates one CUDA call: runs `body(machine)` under the lock, unless the call must fail. Passing a GPU counts as
/// opening a context on it.
template <class Body>
cudaError_t emulate_call(std::string_view call, std::optional<int> gpu, const Body& body) {
  Machine& machine = Machine::instance();
  const std::scoped_lock guard(machine.mutex);
  const cudaError_t status = machine.enter(call, gpu);
  if (status != cudaSuccess) return status;
  if constexpr (std::is_void_v<decltype(body(machine))>) {
    body(machine);
    return cudaSuccess;
  } else {
    return body(machine);
  }
}

template <class Body>
cudaError_t emulate_stream_call(cudaStream_t stream, std::string_view call, const Body& body) {
  require(stream != nullptr && stream->gpu == current_gpu, "a stream is used while its GPU is the current one");
  return emulate_call(call, current_gpu, body);
}

/// Emulates a call that destroys a handle. It frees the handle even on a lost GPU, as the exit of the process would.
template <class Body>
cudaError_t destroy(const Body& body) {
  Machine& machine = Machine::instance();
  const std::scoped_lock guard(machine.mutex);
  --machine.census.handles;
  body(machine);
  return machine.fatal_errors.at(current_gpu);
}

void check_copy(const Machine& machine, const void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  require(kind == cudaMemcpyHostToDevice ? machine.is_pinned(from, bytes) : machine.memory.holds(from, bytes),
          "a copy reads pinned memory or a live allocation, as its kind says");
  require(kind == cudaMemcpyDeviceToHost ? machine.is_pinned(to, bytes) : machine.memory.holds(to, bytes),
          "a copy writes pinned memory or a live allocation, as its kind says");
  const auto [low, high] = std::minmax({static_cast<const std::byte*>(to), static_cast<const std::byte*>(from)});
  require(low + bytes <= high, "a copy's ranges do not overlap");
}

std::size_t free_gpu_bytes(const Machine& machine) {
  return card_bytes - std::min(card_bytes, machine.memory.used_bytes() + machine.settings.stolen_bytes);
}

/// Like `memset`, but zeroes large ranges by returning their pages to the OS, which is much faster than writing them.
void set_bytes(void* memory, int value, std::size_t bytes) {
  constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
  void* chunks = memory;
  std::size_t rest = bytes;
  if (value == 0 && std::align(chunk_bytes, chunk_bytes, chunks, rest)) {
    const std::size_t tail = rest % chunk_bytes;
    require(madvise(chunks, rest - tail, MADV_DONTNEED) == 0, "the system takes pages back");
    std::memset(static_cast<std::byte*>(chunks) + rest - tail, 0, tail);
    bytes -= rest;
  }
  std::memset(memory, value, bytes);
}

bool is_valid_launch(const Launch& launch) {
  const std::size_t threads = std::size_t{launch.threads.x} * launch.threads.y * launch.threads.z;
  return threads > 0 && threads <= 1024 && launch.threads.z <= 64 && launch.shared_bytes <= 48 << 10 &&
         launch.blocks.x <= INT32_MAX && std::max(launch.blocks.y, launch.blocks.z) <= 65'535;
}

}  // namespace

unsigned running_capability = 0;

cudaError_t enqueue(cudaStream_t stream, Launch launch) {
  return emulate_stream_call(stream, "cudaLaunchKernel", [&](Machine& machine) {
    if (!is_valid_launch(launch)) return cudaErrorInvalidConfiguration;
    const std::size_t number = machine.census.launches++;
    const Order order =
        machine.settings.order == Order::each_in_turn ? static_cast<Order>(number % 3) : machine.settings.order;
    ++stream->kernels;
    const auto busy = std::ranges::count_if(machine.streams, [](cudaStream_t any) { return any->kernels > 0; });
    machine.census.peak_busy_streams = std::max<std::size_t>(machine.census.peak_busy_streams, busy);
    machine.push(stream, [&machine, stream, launch = std::move(launch), order, number] {
      --stream->kernels;
      cudaError_t& fatal_error = machine.fatal_errors.at(stream->gpu);
      if (fatal_error != cudaSuccess || !machine.settings.runs_kernels) return;
      running_capability = machine.settings.capabilities.at(stream->gpu);
      if (const std::optional<std::string> fault = run_grid(launch, order, static_cast<std::uint32_t>(number))) {
        std::cerr << "emulated CUDA: a kernel failed: " << *fault << '\n';
        fatal_error = cudaErrorLaunchFailure;
      }
    });
    return cudaSuccess;
  });
}

}  // namespace yoke::emulation

using namespace yoke::emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorLaunchFailure: return "unspecified launch failure";
    default: return "some other error";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  return emulate_call(__func__, {}, [&](Machine& machine) { *version = machine.settings.driver_version; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return emulate_call(__func__, {}, [&](Machine& machine) {
    *count = Machine::gpu_count;
    return machine.settings.driver_version / 1000 < CUDART_VERSION / 1000 ? cudaErrorInsufficientDriver : cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  return emulate_call(__func__, {}, [&](Machine& machine) {
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "Emulated GPU");
    properties->major = machine.settings.capabilities.at(gpu) / 10;
    properties->minor = machine.settings.capabilities.at(gpu) % 10;
    properties->memoryPoolsSupported = machine.settings.has_memory_pools ? 1 : 0;
    properties->multiProcessorCount = 1;
  });
}

cudaError_t cudaSetDevice(int gpu) {
  return emulate_call(__func__, gpu, [&](Machine& /*machine*/) { current_gpu = gpu; });
}

cudaError_t cudaGetDevice(int* gpu) {
  return emulate_call(__func__, {}, [&](Machine& /*machine*/) { *gpu = current_gpu; });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return emulate_call(__func__, current_gpu, [](Machine& /*machine*/) {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int gpu, int peer) {
  return emulate_call(__func__, {}, [&](Machine& /*machine*/) { *can_access = gpu != peer ? 1 : 0; });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, std::size_t count) {
  require(count == 1 && access->location.id != pool->gpu, "a pool is opened to another GPU");
  return emulate_call(__func__, current_gpu, [](Machine& /*machine*/) {});
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  return emulate_call(__func__, current_gpu, [&](Machine& machine) {
    *total_bytes = card_bytes;
    *free_bytes = free_gpu_bytes(machine);
  });
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return emulate_call(__func__, current_gpu, [&](Machine& machine) {
    *memory = ::operator new(bytes);
    machine.pinned[static_cast<std::byte*>(*memory)] = bytes;
    ++machine.census.handles;
  });
}

cudaError_t cudaFreeHost(void* memory) {
  return destroy([&](Machine& machine) {
    machine.pinned.erase(static_cast<std::byte*>(memory));
    ::operator delete(memory);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return emulate_call(__func__, current_gpu, [&](Machine& machine) {
    *pool = new CUmemPoolHandle_st{properties->location.id};
    ++machine.census.handles;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return emulate_call(__func__, current_gpu, [](Machine& /*machine*/) {});
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return destroy([&](Machine& /*machine*/) { delete pool; });
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  require(pool->gpu == current_gpu, "memory comes from the GPU that uses it");
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    if (bytes > free_gpu_bytes(machine)) return cudaErrorMemoryAllocation;
    std::byte* memory = machine.memory.reserve(bytes);
    *address = memory;
    machine.census.peak_device_bytes = std::max(machine.census.peak_device_bytes, machine.memory.used_bytes());
    machine.push(stream, [&machine, memory] { machine.memory.commit(memory, machine.settings.runs_kernels); });
    return cudaSuccess;
  });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    machine.memory.begin_free(static_cast<std::byte*>(memory));
    machine.push(stream, [&machine, memory] { machine.memory.release(static_cast<std::byte*>(memory)); });
  });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    machine.push(stream, [=, &machine] {
      require(machine.memory.holds(memory, bytes), "a memset lies within a live allocation");
      set_bytes(memory, value, bytes);
    });
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    if (kind == cudaMemcpyDeviceToHost) machine.census.bytes_to_host += bytes;
    machine.push(stream, [=, &machine] {
      if (machine.fatal_errors.at(stream->gpu) != cudaSuccess) return;
      check_copy(machine, to, from, bytes, kind);
      std::memcpy(to, from, bytes);
    });
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_gpu*/, const void* from, int from_gpu, std::size_t bytes,
                                cudaStream_t stream) {
  require(from_gpu == stream->gpu, "a peer copy runs on a stream of its source");
  const cudaError_t status =
      emulate_stream_call(stream, __func__, [](Machine& machine) { ++machine.census.peer_copies; });
  return status != cudaSuccess ? status : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  require(flags == cudaStreamNonBlocking, "no stream synchronises with the default one");
  return emulate_call(__func__, current_gpu, [&](Machine& machine) {
    *stream = new CUstream_st{current_gpu};
    machine.streams.insert(*stream);
    ++machine.census.handles;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return destroy([&](Machine& machine) {
    machine.drain(stream);
    machine.streams.erase(stream);
    delete stream;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return emulate_call(__func__, current_gpu, [&](Machine& machine) {
    *event = new CUevent_st{current_gpu, (flags & cudaEventBlockingSync) != 0};
    ++machine.census.handles;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return destroy([&](Machine& machine) {
    machine.reach(event->latest);
    delete event;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  require(event->gpu == current_gpu, "an event is recorded on its own GPU");
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    event->latest = std::make_shared<CUevent_st::Record>(CUevent_st::Record{stream});
    machine.push(stream, [record = event->latest] { *record = {nullptr, std::chrono::steady_clock::now()}; });
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return emulate_stream_call(stream, __func__, [&](Machine& machine) {
    machine.push(stream, [&machine, record = event->latest] { machine.reach(record); });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  require(event->blocking_sync, "no host thread spins on an event");
  return emulate_call(__func__, event->gpu, [&](Machine& machine) {
    machine.resumed.wait(machine.mutex, [&] { return !machine.is_paused; });
    machine.reach(event->latest);
    return machine.fatal_errors.at(event->gpu);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return emulate_call(__func__, end->gpu, [&](Machine& /*machine*/) {
    if (!start->latest || start->latest->stream || !end->latest || end->latest->stream) return cudaErrorNotReady;
    *milliseconds =
        std::chrono::duration<float, std::milli>(end->latest->reached_at - start->latest->reached_at).count();
    return cudaSuccess;
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
