#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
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

  void set(Vector result) { elements = std::move(result); }
  Vector take() { return std::move(elements); }

  Vector elements;
};

/// Result storage for any other type, which only a closure or a callback can return.
template <class R>
class ValueStorage final : public ResultStorage {
 public:
  std::span<std::byte> resize(std::size_t /*bytes*/) override { return {}; }

  void set(R result) { value_.emplace(std::move(result)); }
  R take() { return *std::move(value_); }

 private:
  std::optional<R> value_;
};

template <class R>
inline constexpr bool is_plain_vector = false;
template <class T>
inline constexpr bool is_plain_vector<std::vector<T>> =
    std::is_trivially_copyable_v<T>&& std::is_default_constructible_v<T> && !std::is_same_v<T, bool>;

template <class R>
using StorageFor = std::conditional_t<is_plain_vector<R>, VectorStorage<R>, ValueStorage<R>>;

/// Returns the index of the first event that has completed, or nothing if none does within `timeout`.
YOKE_API std::optional<std::size_t> wait_any(std::span<const Event> events, std::chrono::nanoseconds timeout);

}  // namespace detail

/// An event that also carries the task's result. It is move-only, because the result can be taken only once.
template <class R>
class Future : public Event {
 public:
  Future(std::shared_ptr<detail::EventState> state, std::shared_ptr<detail::StorageFor<R>> storage)
      : Event(std::move(state)), storage_(std::move(storage)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  /// Waits and throws as `wait` does, and moves the result out. Throws `InvalidOperation` if it has been taken already.
  R get() {
    check_not_taken();
    wait();
    return std::exchange(storage_, nullptr)->take();
  }

  using Event::then;

  /// Like `Event::then`, but passes `callback` the result, which counts as taking it. If the task fails, `callback` is
  /// not called, and the returned event has the task's error. That is a `Future` if `callback` returns a value.
  template <class Callback>
  requires(!std::is_invocable_v<Callback&, const Event&> &&
           std::is_invocable_v<Callback&, R>) auto then(Callback callback) {
    using Next = std::remove_cvref_t<std::invoke_result_t<Callback&, R>>;
    check_not_taken();
    auto call = [storage = std::move(storage_), callback = std::move(callback)](const Event& ended) mutable {
      ended.wait();
      return callback(storage->take());
    };
    if constexpr (std::is_void_v<Next>) {
      return Event::then(std::move(call));
    } else {
      const auto next = std::make_shared<detail::StorageFor<Next>>();
      const Event called = Event::then([next, call](const Event& ended) mutable { next->set(call(ended)); });
      return Future<Next>(called.erased(), next);
    }
  }

 private:
  void check_not_taken() const {
    if (!storage_) throw InvalidOperation("this future's result has been taken already");
  }

  std::shared_ptr<detail::StorageFor<R>> storage_;
};

/// Blocks until one of a range of events or futures has completed, successfully or not, and returns its index. Throws
/// `InvalidArgument` if the range is empty.
template <class Events>
std::size_t wait_any(const Events& events) {
  return *detail::wait_any(std::vector<Event>(std::begin(events), std::end(events)), std::chrono::nanoseconds::max());
}
/// Likewise for a list, as in `wait_any({a, b})`, whose futures may have different types.
inline std::size_t wait_any(std::initializer_list<Event> events) { return wait_any<>(events); }

/// Blocks until all of a range of events or futures have completed, and then throws the first error among them.
template <class Events>
void wait_all(const Events& events) {
  for (const Event& event : events) event.wait_for(std::chrono::nanoseconds::max());
  for (const Event& event : events) event.wait();
}
inline void wait_all(std::initializer_list<Event> events) { wait_all<>(events); }

}  // namespace yoke
