#pragma once

#include <algorithm>
#include <atomic>
#include <memory>

#include "core/waiting.hpp"

namespace yoke::detail {

/// A connection to another process that waiting threads can poll. Normally the connection's own thread sleeps until a
/// message arrives. A thread that is about to spin anyway can read the messages instead, which saves one wake-up and
/// one hand-over between threads.
class Poller {
 public:
  /// Spins like `spin_until`, and handles incoming messages meanwhile.
  ///
  /// We cannot tell whether the peer is running; it may be waiting for this very core. So after several spins in a row
  /// have timed out, only one call in 4 to 32 spins.
  template <class Done>
  bool watch_until(const Done& done) {
    constexpr auto relaxed = std::memory_order_relaxed;
    const unsigned misses = misses_.load(relaxed);
    if (misses > 1 && requests_.fetch_add(1, relaxed) % (1U << misses) != 0) return done();

    const bool reading = begin_watch();
    const bool in_time = spin_until([&] {
      if (reading) poll();
      return done();
    });
    if (reading) end_watch();
    misses_.store(in_time ? 0 : std::min(misses + 1, 5U), relaxed);
    return in_time;
  }

 protected:
  ~Poller() = default;

 private:
  /// Takes over reading the connection. Returns false if another thread is reading it.
  virtual bool begin_watch() = 0;
  /// Handles the messages that have arrived. It must neither block nor throw.
  virtual void poll() = 0;
  virtual void end_watch() = 0;

  std::atomic<unsigned> misses_{0};  // consecutive spins that timed out, up to 5
  std::atomic<unsigned> requests_{0};
};

/// On a worker, the connection of the client that it has just answered. Its next task is likely to come from there.
inline thread_local std::weak_ptr<Poller> preferred_poller;

}  // namespace yoke::detail
