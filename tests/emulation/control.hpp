#pragma once

// Lets tests configure and inspect the emulated CUDA runtime. It has three GPUs, of which the last is too old for yoke.

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace yoke::emulation {

/// The memory size of an emulated GPU.
inline constexpr std::size_t card_bytes = std::size_t{1} << 30;

/// The order in which blocks start, and in which warps and lanes run. `each_in_turn` cycles through the other three,
/// one for each launch.
enum class Order : std::uint8_t { forward, backward, shuffled, each_in_turn };

/// When a stream executes the work enqueued on it.
enum class Pace : std::uint8_t {
  late,   ///< Only when a thread waits for it.
  early,  ///< Before the enqueuing call returns.
  mixed,  ///< Usually late, and at random early.
};

/// An error to inject into a CUDA call.
struct Fault {
  std::string call;               ///< The name of the CUDA function. Empty matches any.
  std::size_t calls_to_pass = 0;  ///< The number of matching calls that succeed first.
  cudaError_t status = cudaErrorLaunchFailure;
  /// If true, all later calls on that GPU fail too, and its streams stop.
  bool fatal = true;
};

struct Settings {
  Order order = Order::each_in_turn;
  Pace pace = Pace::mixed;
  int driver_version = CUDART_VERSION;
  /// GPU memory that other programs have taken.
  std::size_t stolen_bytes = 0;
  /// The GPUs' compute capabilities. Kernels take the paths that they would take on those.
  std::array<int, 3> capabilities{90, 75, 70};
  bool has_memory_pools = true;
  /// Without this, kernels take no time and do nothing. `YOKE_EMULATED_KERNELS=skip` unsets it for a whole program.
  bool runs_kernels = true;
};

/// Counters of the emulated runtime's resources and activity.
struct Census {
  /// Allocated GPU memory. An allocation counts until its release is enqueued, since a pool can reuse it from then on.
  std::size_t device_bytes = 0;
  std::size_t peak_device_bytes = 0;
  /// The number of live streams, events, pools and blocks of pinned memory.
  std::size_t handles = 0;
  std::size_t launches = 0;
  std::size_t bytes_to_host = 0;
  std::size_t peer_copies = 0;
  /// The largest number of streams that had a kernel enqueued or running at the same time.
  std::size_t peak_busy_streams = 0;
  /// A bit mask of the GPUs on which a context was opened.
  unsigned cards_used = 0;
  bool card_lost = false;
  /// The call that an injected fault has made fail, or empty if there is none.
  std::string struck_call;
};

/// Applies `settings`, clears any fault, restores lost GPUs, and resets the peaks and totals of the `Census`. If no
/// device is open, it also frees the memory that lost GPUs could not.
void reset(const Settings& settings = {});
/// Injects `fault`, which fires once. To test a whole program, set `YOKE_EMULATED_FAULT` to the name of a call instead:
/// its first use then fails fatally.
void plant(Fault fault);
/// While the GPUs are paused they execute nothing, and a thread that waits for them blocks.
void pause(bool is_paused);
/// Returns the current counters. If `YOKE_EMULATED_CENSUS` is set, a program prints some of them when it exits.
Census census();

}  // namespace yoke::emulation
