#pragma once

// The state of the emulated CUDA runtime. A call that breaks CUDA's rules, or yoke's own, aborts the program.

#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string_view>

#include "emulation/control.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's headers name these

struct CUstream_st {
  int gpu = 0;
  std::deque<std::function<void()>> work;
  std::size_t kernels = 0;  ///< How many items of `work` are kernel launches.
};

struct CUevent_st {
  struct Record {
    cudaStream_t stream = nullptr;  ///< It is null once the stream has reached the record.
    std::chrono::steady_clock::time_point reached_at;
  };

  int gpu = 0;
  bool blocking_sync = false;
  std::shared_ptr<Record> latest;
};

struct CUmemPoolHandle_st {
  int gpu = 0;
};

// NOLINTEND(readability-identifier-naming)

namespace yoke::emulation {

/// Aborts with a message that names `rule`, unless `holds`.
void require(bool holds, std::string_view rule);

/// Tracks the stream-ordered allocations of GPU memory, which are host memory here. Under AddressSanitizer, accessing
/// them is an error except while a stream executes work.
class GpuMemory {
 public:
  /// Called when an allocation is enqueued.
  std::byte* reserve(std::size_t bytes);
  /// Called when the stream reaches the allocation.
  void commit(std::byte* memory, bool kernels_run);
  /// Called when a free is enqueued.
  void begin_free(std::byte* memory);
  /// Called when the stream reaches the free.
  void release(std::byte* memory);
  void release_all();

  bool holds(const void* memory, std::size_t bytes) const;
  std::size_t used_bytes() const { return used_bytes_; }
  void set_reachable(bool reachable);

 private:
  struct Region {
    std::size_t bytes = 0;
    bool committed = false;
    bool free_enqueued = false;
  };

  std::map<std::byte*, Region, std::less<>> regions_;
  std::size_t used_bytes_ = 0;
};

/// The single instance of all emulated GPUs, streams and injected faults. Lock `mutex` to use it.
struct Machine {
  static constexpr int gpu_count = 3;
  static Machine& instance();

  /// Records the start of a CUDA call. Returns the error that the call must fail with, or `cudaSuccess`.
  cudaError_t enter(std::string_view call, std::optional<int> gpu);
  /// Enqueues `work`. Depending on the pace, it may also drain the stream.
  void push(cudaStream_t stream, std::function<void()> work);
  /// Executes the stream's next item of work.
  void advance(cudaStream_t stream);
  /// Executes all of the stream's work.
  void drain(cudaStream_t stream);
  /// Executes work until a record of an event is reached. It may be null.
  void reach(const std::shared_ptr<CUevent_st::Record>& record);
  bool is_pinned(const void* host, std::size_t bytes) const;

  std::mutex mutex;
  bool is_paused = false;
  std::condition_variable_any resumed;
  Settings settings;
  std::optional<Fault> fault;
  Census census;
  std::array<cudaError_t, gpu_count> fatal_errors{};
  std::mt19937 random;
  std::set<cudaStream_t> streams;
  std::map<const std::byte*, std::size_t> pinned;
  GpuMemory memory;
};

}  // namespace yoke::emulation
