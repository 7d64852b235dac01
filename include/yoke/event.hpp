#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "yoke/detail/erased.hpp"
#include "yoke/error.hpp"
#include "yoke/export.h"

namespace yoke {

/// How a completed task spent its time. For a task that never ran, only `queued` is set.
struct TaskTimes {
  std::chrono::nanoseconds queued{};   ///< From submission to launch.
  std::chrono::nanoseconds copying{};  ///< Moving data. For a transfer, this is all of the time after launch.
  std::chrono::nanoseconds running{};  ///< Running the kernel.
  unsigned threads = 0;                ///< The size of the task's team.
};

/// Tracks the completion of one task. A task completes when it succeeds, fails or is cancelled.
///
/// Copies refer to the same task, and any thread may use them. Destroying an event does not cancel its task.
class YOKE_API Event {
 public:
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  /// Returns true if the task has completed, successfully or not. Never blocks.
  bool ready() const;

  /// Blocks until the task completes, and throws the task's error if it has one.
  ///
  /// Throws `InvalidOperation` if it would have to block inside a kernel or callback.
  void wait() const;

  /// Like `wait`, but blocks for at most `timeout` and returns `ready()`. It does not throw the task's error; call
  /// `wait` for that.
  bool wait_for(std::chrono::nanoseconds timeout) const;

  /// Calls `callback` once, when the task completes, and passes it this event.
  ///
  /// The callback runs on the thread that completes the task, or on the calling thread if the task has completed
  /// already. No lock is held. The callback should be short and must not block.
  ///
  /// Returns an event that completes when the callback has run, and fails if the callback throws.
  Event then(std::function<void(const Event&)> callback) const;

  /// Cancels the task. Returns true if it had not started; it and the tasks that depend on it then fail with
  /// `Cancelled`. A running task is only asked to stop: see `Team::throw_if_cancelled`. A full queue does not block
  /// this call.
  ///
  /// Inside a kernel or callback it cannot wait for a server's answer, so for a remote task it returns false. The event
  /// then shows whether the task was cancelled.
  bool cancel() const;

  /// Returns how the task spent its time. Throws `InvalidOperation` if the task has not completed.
  TaskTimes times() const;

  const std::shared_ptr<detail::EventState>& erased() const { return state_; }

 private:
  std::shared_ptr<detail::EventState> state_;
};

namespace detail {

/// Asks the OS to back untouched memory with huge pages. Faulting in small pages takes several times as long as filling
/// them.
YOKE_API void prefer_huge_pages(void* memory, std::size_t bytes);

/// Result storage in the vector that a `Future` later returns.
template <class Vector>
class VectorStorage final : public ResultStorage {
 public:
  std::span<std::byte> resize(std::size_t bytes) override {
    const std::size_t size = bytes / sizeof(typename Vector::value_type);
    if (size > elements.capacity()) {
      elements.reserve(size);
      prefer_huge_pages(elements.data(), bytes);
    }
    elements.resize(size);
    return std::as_writable_bytes(std::span(elements));
  }

  Vector elements;
};

}  // namespace detail

/// An event that also carries the task's result. It is move-only, because the result can be taken only once.
template <class Vector>
class Future : public Event {
 public:
  Future(std::shared_ptr<detail::EventState> state, std::shared_ptr<detail::VectorStorage<Vector>> storage)
      : Event(std::move(state)), storage_(std::move(storage)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  /// Waits and throws as `wait` does, and moves the result out. Throws `InvalidOperation` if it has been taken already.
  Vector get() {
    if (!storage_) throw InvalidOperation("this future's result has been taken already");
    wait();
    return std::move(std::exchange(storage_, nullptr)->elements);
  }

 private:
  std::shared_ptr<detail::VectorStorage<Vector>> storage_;
};

}  // namespace yoke
