#pragma once

// How threads wait. Waking a sleeping core takes some tens of microseconds, so a waiter first spins for about that
// long, but only while there are cores to spare.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace yoke::detail {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::chrono::microseconds spin_time{50};

inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

/// Fetches all lines at once. Met one by one, each that another core wrote last would cost about 100 ns. The address
/// need not be valid any more.
inline void prefetch_to_write(const void* memory, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line_bytes) {
    __builtin_prefetch(static_cast<const char*>(memory) + offset, 1);
  }
}

/// Polls `done` for `spin_time`, and says whether it came true.
template <class Done>
bool spin_until(const Done& done) {
  for (Clock::time_point deadline{};;) {
    for (int polls = 0; polls < 32; ++polls) {
      if (done()) return true;
      relax();
    }
    const Clock::time_point now = Clock::now();
    if (deadline == Clock::time_point{}) deadline = now + spin_time;
    if (now >= deadline) return false;
  }
}

/// Lets threads sleep until a condition holds. The condition must be made of sequentially consistent atomics, and
/// whoever makes it true then calls `notify_all`, which costs one load if nobody sleeps.
class EventCount {
 public:
  /// Returns `done()`, which is false only past the deadline.
  template <class Done>
  bool sleep_until(const Done& done, Clock::time_point deadline = Clock::time_point::max()) {
    while (true) {
      const std::uint32_t seen = state_.fetch_or(has_sleepers) | has_sleepers;
      if (done()) return true;
      if (!sleep(seen, deadline)) return done();
    }
  }

  void notify_all() {
    // Adding one clears the flag and starts a new round, which turns away anyone about to sleep on the old one.
    std::uint32_t seen = state_.load();
    if ((seen & has_sleepers) != 0 && state_.compare_exchange_strong(seen, seen + 1)) wake_all();
  }

 private:
  static constexpr std::uint32_t has_sleepers = 1;

  /// False once the deadline has passed.
  bool sleep(std::uint32_t seen, Clock::time_point deadline);
  void wake_all();

  std::atomic<std::uint32_t> state_{0};
};

/// A lock for sections of well under a microsecond. A loser backs off rather than fight for the cache line, and sleeps
/// if the holder seems to have lost its core.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(true)) lock_contended();
  }
  void unlock() {
    held_.store(false);
    released_.notify_all();
  }
  bool held() const { return held_.load(std::memory_order_relaxed); }

 private:
  void lock_contended();

  std::atomic<bool> held_{false};
  EventCount released_;
};

// The census of this process's threads that want a core for yoke's sake.

void count_awake_workers(int change);
/// Whether a worker without work may spin. One core is left for the threads that submit.
bool idle_worker_may_spin();
/// Whether a worker may spin while it waits for its team.
bool team_member_may_spin();
/// Counts a host thread as spinning, if there is a core for it.
bool begin_host_spin();
void end_host_spin();
/// For the child of a `fork`.
void forget_other_threads();

/// While one exists, its thread is running a kernel or callback, and must not wait for other tasks.
class NonBlockingScope {
 public:
  NonBlockingScope();
  NonBlockingScope(const NonBlockingScope&) = delete;
  NonBlockingScope& operator=(const NonBlockingScope&) = delete;
  ~NonBlockingScope();

  static bool active();
  /// Throws `InvalidOperation` if `active()`.
  static void check_may_block(std::string_view what);
};

}  // namespace yoke::detail
