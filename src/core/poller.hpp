#pragma once

#include <memory>

#include "core/waiting.hpp"

namespace yoke::detail {

/// A connection to another process that waiting threads can poll. Normally the connection's own thread sleeps until a
/// message arrives. A thread that is about to spin anyway can read the messages instead, which saves one wake-up and
/// one hand-over between threads.
class Poller {
 public:
  /// Spins like `spin_if_it_has_paid`, and handles incoming messages meanwhile.
  template <class Done>
  bool watch_until(const Done& done) {
    const auto spin = [&] {
      const bool reading = begin_watch();
      const bool in_time = spin_until([&] {
        if (reading) poll();
        return done();
      });
      if (reading) end_watch();
      return in_time;
    };
    return backoff_.attempt(spin, done);
  }

 protected:
  ~Poller() = default;

 private:
  /// Takes over reading the connection. Returns false if another thread is reading it.
  virtual bool begin_watch() = 0;
  /// Handles the messages that have arrived. It must neither block nor throw.
  virtual void poll() = 0;
  virtual void end_watch() = 0;

  SpinBackoff backoff_;
};

/// On a worker, the connection of the client that it has just answered. Its next task is likely to come from there.
inline thread_local std::weak_ptr<Poller> preferred_poller;

}  // namespace yoke::detail
