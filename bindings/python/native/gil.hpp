#pragma once

// Helpers to block without holding Python's global interpreter lock (GIL), while still responding to Ctrl-C.

#include <unistd.h>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <stop_token>

#include "bindings.hpp"

namespace yoke::python {

/// The interval at which a blocked call checks for signals.
inline constexpr std::chrono::milliseconds signal_poll_interval{10};

/// Releases the GIL for the lifetime of this object.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // When the interpreter exits, it ends a daemon thread by unwinding its stack from this call. Unwinding out of a
      // destructor would abort the process, so the thread sleeps until the process ends.
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Returns `work()`, which runs with the GIL released.
template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

/// Runs Python's pending signal handlers, and throws what they raise, such as `KeyboardInterrupt`.
inline void handle_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Runs `job(stop)` on a new thread and returns its result. The calling thread stays free to run Python's signal
/// handlers, and calls `on_poll` periodically with the GIL held. If either throws, the job is stopped and joined.
template <class Job>
auto interruptibly(
    const Job& job, const std::function<void()>& on_poll = [] {}) {
  std::stop_source stop;
  auto running = std::async(std::launch::async, std::cref(job), stop.get_token());
  try {
    while (without_gil([&] { return running.wait_for(signal_poll_interval); }) != std::future_status::ready) {
      handle_signals();
      on_poll();
    }
  } catch (const std::exception&) {
    stop.request_stop();
    without_gil([&] { running.wait(); });
    throw;
  }
  return running.get();
}

/// Owns a runtime handle, and destroys it with the GIL released. Destroying a device's last handle blocks until the
/// device's tasks have completed.
template <class Handle>
class GilFreeHandle {
 public:
  explicit GilFreeHandle(Handle handle) : handle_(std::move(handle)) {}
  GilFreeHandle(GilFreeHandle&& other) noexcept : handle_(std::exchange(other.handle_, std::nullopt)) {}
  GilFreeHandle& operator=(GilFreeHandle&&) = delete;
  ~GilFreeHandle() {
    if (handle_) without_gil([this] { handle_.reset(); });
  }

  const Handle& operator*() const { return *handle_; }
  const Handle* operator->() const { return &*handle_; }

 private:
  std::optional<Handle> handle_;
};

}  // namespace yoke::python
