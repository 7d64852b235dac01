#pragma once

// Waiting without the interpreter's lock, and with an ear for Ctrl-C.

#include <unistd.h>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <stop_token>

#include "parts.hpp"

namespace yoke::python {

/// How long a signal may go unnoticed.
inline constexpr std::chrono::milliseconds signal_delay{10};

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // An exiting interpreter unwinds its daemon threads here. Passing a destructor would abort the process.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

/// Throws what a signal's handler raises, such as `KeyboardInterrupt`.
inline void handle_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Runs `job(stop)` on a thread of its own, since only this one can run Python's signal handlers. This one calls
/// `meanwhile` now and then, with the lock.
template <class Job>
auto interruptibly(
    const Job& job, const std::function<void()>& meanwhile = [] {}) {
  std::stop_source stop;
  auto running = std::async(std::launch::async, std::cref(job), stop.get_token());
  try {
    while (without_gil([&] { return running.wait_for(signal_delay); }) != std::future_status::ready) {
      handle_signals();
      meanwhile();
    }
  } catch (const std::exception&) {
    stop.request_stop();
    without_gil([&] { running.wait(); });
    throw;
  }
  return running.get();
}

/// A handle that may be a device's last, whose end then waits for the device's tasks.
template <class Handle>
class Held {
 public:
  explicit Held(Handle handle) : handle_(std::move(handle)) {}
  Held(Held&& other) noexcept : handle_(std::exchange(other.handle_, std::nullopt)) {}
  Held& operator=(Held&&) = delete;
  ~Held() {
    if (handle_) without_gil([this] { handle_.reset(); });
  }

  const Handle& operator*() const { return *handle_; }
  const Handle* operator->() const { return &*handle_; }

 private:
  std::optional<Handle> handle_;
};

}  // namespace yoke::python
