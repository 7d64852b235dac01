#pragma once

// The primitives with which threads wait. Waking a sleeping core takes tens of microseconds, so a waiter first spins
// for about that long. It does so only while the process has cores to spare.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace yoke::detail {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::chrono::microseconds spin_time{50};

/// Tells the processor that this thread is in a spin loop.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

/// Prefetches a range of memory for writing, so that its cache misses overlap. Taken one at a time, each line that
/// another core wrote last would cost about 100 ns. The address need not be valid any more.
inline void prefetch_to_write(const void* memory, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line_bytes) {
    __builtin_prefetch(static_cast<const char*>(memory) + offset, 1);
  }
}

/// Polls `done` for up to `spin_time`, and returns whether it became true.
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

/// Decides whether a spin is worth trying. A waiter cannot tell whether the thread that it waits for is running; that
/// may be waiting for this very core. So after several spins in a row have timed out, only one call in 4 to 32 spins.
class SpinBackoff {
 public:
  /// Returns the result of `spin()`, or else of `done()`.
  template <class Spin, class Done>
  bool attempt(const Spin& spin, const Done& done) {
    constexpr auto relaxed = std::memory_order_relaxed;
    const unsigned misses = misses_.load(relaxed);
    if (misses > 1 && requests_.fetch_add(1, relaxed) % (1U << misses) != 0) return done();
    const bool in_time = spin();
    misses_.store(in_time ? 0 : std::min(misses + 1, 5U), relaxed);
    return in_time;
  }

 private:
  std::atomic<unsigned> misses_{0};  // consecutive spins that timed out, up to 5
  std::atomic<unsigned> requests_{0};
};

/// Spins like `spin_until`, unless this thread's recent spins for the same kind of condition have timed out.
template <class Done>
bool spin_if_it_has_paid(const Done& done) {
  thread_local SpinBackoff backoff;
  return backoff.attempt([&] { return spin_until(done); }, done);
}

/// Lets threads sleep until a condition holds, without a mutex. The condition must consist of sequentially consistent
/// atomics. The thread that makes it true then calls `notify_all`, which costs one load if no thread is asleep.
class EventCount {
 public:
  /// Sleeps until `done()` is true or the deadline passes. Returns false in the latter case.
  template <class Done>
  bool sleep_until(const Done& done, Clock::time_point deadline = Clock::time_point::max()) {
    while (true) {
      const std::uint32_t seen = state_.fetch_or(has_sleepers) | has_sleepers;
      if (done()) return true;
      if (!sleep(seen, deadline)) return done();
    }
  }

  void notify_all() {
    // Adding one clears `has_sleepers` and advances the count. A thread about to sleep on the old value returns at
    // once.
    std::uint32_t seen = state_.load();
    if ((seen & has_sleepers) != 0 && state_.compare_exchange_strong(seen, seen + 1)) wake_all();
  }

 private:
  static constexpr std::uint32_t has_sleepers = 1;

  /// Sleeps on the futex if the state still equals `seen`. Returns false if the deadline has passed.
  bool sleep(std::uint32_t seen, Clock::time_point deadline);
  void wake_all();

  std::atomic<std::uint32_t> state_{0};
};

/// A lock for critical sections of well under a microsecond. A thread that finds it held backs off exponentially, to
/// keep the cache line still. If the wait lasts, the holder has probably been preempted, and the thread sleeps.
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

// These functions decide whether a thread may spin. They count the awake workers and the spinning host threads (the
// application's own) of the whole process, and compare them with its cores.

void count_awake_workers(int change);
/// Returns whether an idle worker may spin. One core is left for the threads that submit tasks.
bool idle_worker_may_spin();
/// Returns whether a worker may spin while it waits for its team.
bool team_member_may_spin();
/// Returns whether a core is free for a host thread to spin on. If so, call `end_host_spin` after spinning.
bool begin_host_spin();
void end_host_spin();
/// Resets the counts in the child of a `fork`.
void forget_other_threads();

/// Marks the current thread as running a kernel or callback. Such a thread must not wait for other tasks, because that
/// could deadlock the device.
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
