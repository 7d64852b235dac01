#pragma once

#include <algorithm>
#include <atomic>
#include <memory>

#include "core/waiting.hpp"

namespace yoke::detail {

/// A source of news from another process, with a sleeping thread of its own. A thread that is about to spin anyway can
/// read it in that thread's place, which saves a wake-up and a hand-over.
class Poller {
 public:
  /// As `spin_until`, while acting on what comes.
  ///
  /// Nobody can tell whether the peer has a core; it may be waiting for this one. So after spins that came to nothing,
  /// most are skipped.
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
  /// False if another thread is reading.
  virtual bool begin_watch() = 0;
  /// Neither blocks nor throws.
  virtual void poll() = 0;
  virtual void end_watch() = 0;

  std::atomic<unsigned> misses_{0};
  std::atomic<unsigned> requests_{0};
};

/// Where this thread's next task is likely to come from, if it is a worker: the client that it has just answered.
inline thread_local std::weak_ptr<Poller> preferred_poller;

}  // namespace yoke::detail
