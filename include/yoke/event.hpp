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

/// How an ended task spent its time. One that never ran has only `queued`.
struct TaskTimes {
  std::chrono::nanoseconds queued{};   ///< From submission to launch.
  std::chrono::nanoseconds copying{};  ///< Moving data: all of a transfer's time.
  std::chrono::nanoseconds running{};
  unsigned threads = 0;
};

/// The end of one task. Copies refer to the same task, any thread may use them, and dropping them cancels nothing.
class YOKE_API Event {
 public:
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  /// Whether the task has ended, well or badly. Never blocks.
  bool ready() const;

  /// Waits for the end, and throws the task's error if it has one.
  ///
  /// Throws `InvalidOperation` if it would have to block inside a kernel or callback.
  void wait() const;

  /// Waits at most `timeout`, and returns `ready()`. The task's error is left for `wait`.
  bool wait_for(std::chrono::nanoseconds timeout) const;

  /// Has `callback` called once when the task has ended, with no lock held: by the thread that ends it, or by this one
  /// if it is over. The callback should be short and must not block. The event returned ends as the callback does.
  Event then(std::function<void(const Event&)> callback) const;

  /// Stops the task if it has not started, and says whether it did; it and its dependants then end with `Cancelled`.
  /// A running task is asked to stop: see `Team::throw_if_cancelled`. Never waits for room in the queue.
  ///
  /// Inside a kernel or callback it cannot wait for a server's answer, and so says no; the event tells.
  bool cancel() const;

  /// Throws `InvalidOperation` unless `ready()`.
  TaskTimes times() const;

  const std::shared_ptr<detail::EventState>& erased() const { return state_; }

 private:
  std::shared_ptr<detail::EventState> state_;
};

namespace detail {

/// For memory that has not been touched yet. Faulting in small pages takes several times as long as filling them.
YOKE_API void prefer_huge_pages(void* memory, std::size_t bytes);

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

/// An event with a result, which one owner takes once.
template <class Vector>
class Future : public Event {
 public:
  Future(std::shared_ptr<detail::EventState> state, std::shared_ptr<detail::VectorStorage<Vector>> storage)
      : Event(std::move(state)), storage_(std::move(storage)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  /// Waits as `wait` does, and hands over the result.
  Vector get() {
    if (!storage_) throw InvalidOperation("this future's result has been taken already");
    wait();
    return std::move(std::exchange(storage_, nullptr)->elements);
  }

 private:
  std::shared_ptr<detail::VectorStorage<Vector>> storage_;
};

}  // namespace yoke
