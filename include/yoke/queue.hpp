#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/buffer.hpp"
#include "yoke/closure.hpp"
#include "yoke/event.hpp"
#include "yoke/export.h"
#include "yoke/kernel.hpp"
#include "yoke/task.hpp"

namespace yoke {

/// The type that submitting a `Task<R>` returns: an `Event` if `R` is `void`, and a `Future<R>` otherwise.
template <class R>
using Pending = std::conditional_t<std::is_void_v<R>, Event, Future<R>>;

/// The interface for submitting tasks, shared by `Device`, `Stream` and `Pool`. Any thread may call any function.
///
/// If two tasks access the same bytes of a buffer and at least one writes them, they run in the order of submission,
/// even if they were submitted to different queues.
///
/// A task's errors, including those of its plan, arrive through its event. A task also fails if it reads data that a
/// failed task should have written.
///
/// The submitting call itself throws `InvalidArgument` only if the task cannot be passed to the device. That is the
/// case if it uses a null buffer or another device's, or writes a published buffer. A remote device also refuses
/// closures, and tasks with more than 64 MiB of tables.
class YOKE_API Queue {
 public:
  /// Queues `task` and returns without waiting for it to run. The task keeps its buffers and host data alive, so the
  /// caller may drop its handles.
  ///
  /// Blocks while the device's queue is full. Inside a kernel or callback, it throws `InvalidOperation` instead of
  /// blocking.
  template <class R>
  Pending<R> submit(Task<R> task) const {
    return *enqueue(std::move(task), detail::Submission::block_if_full);
  }

  /// Shorthand for `submit(kernel(arguments...))`.
  template <class... Parameters, class... Arguments>
  auto submit(const Kernel<Parameters...>& kernel, Arguments&&... arguments) const {
    return *enqueue(kernel(std::forward<Arguments>(arguments)...), detail::Submission::block_if_full);
  }

  /// Shorthand for `submit(closure(body, buffers...))`.
  template <detail::MeantAsClosure Body, class... Buffers>
  auto submit(Body body, Buffers... buffers) const {
    return submit(closure(std::move(body), std::move(buffers)...));
  }

  /// Like `submit`, but returns `std::nullopt` instead of blocking if the queue is full.
  template <class R>
  [[nodiscard]] std::optional<Pending<R>> try_submit(const Task<R>& task) const {
    return enqueue(Task<R>(task), detail::Submission::refuse_if_full);
  }

  /// Submits the tasks `make(0)` to `make(count - 1)`, and returns one event for them all. It completes when all have,
  /// and has an error if any of them does. Cancelling it cancels them all.
  ///
  /// A CPU device in this process schedules small tasks in groups, which is several times as fast as `submit`. That
  /// holds for tasks that need one thread and no scratch memory, and that have only values as arguments.
  Event submit_batch(std::size_t count, detail::FunctionRef<Task<void>(std::size_t index)> make) const;

  /// Submits `task`, waits for it, and returns its result or throws its error.
  ///
  /// If the device is in this process, is not pinned and can start the task at once, the calling thread runs the task
  /// itself, which saves waking a worker. Throws `InvalidOperation` inside a kernel or callback.
  template <class R>
  R run(Task<R> task) const {
    Pending<R> pending = *enqueue(std::move(task), detail::Submission::run_here_if_idle);
    if constexpr (std::is_void_v<R>) {
      pending.wait();
    } else {
      return pending.get();
    }
  }

  /// Shorthand for `run(kernel(arguments...))`.
  template <class... Parameters, class... Arguments>
  auto run(const Kernel<Parameters...>& kernel, Arguments&&... arguments) const {
    return run(kernel(std::forward<Arguments>(arguments)...));
  }

  /// Submits a task that copies `source` to the host, after the earlier tasks that write it. If one of those fails, so
  /// does the future.
  template <Plain T>
  [[nodiscard]] Future<std::vector<T>> download(const Buffer<T>& source) const {
    return submit(Task<std::vector<T>>(download_call(source.erased())));
  }

  /// Submits a task that overwrites `destination` with host data: a vector that is moved in, or `Borrowed` memory. The
  /// task fails with `InvalidArgument` if the sizes differ.
  template <Plain T>
  Event write(std::type_identity_t<HostData<T>> source, const Buffer<T>& destination) const {
    return copy_bytes(std::move(source).erased(), destination.erased());
  }

  /// Submits a task that overwrites `destination` with `source`. The task fails with `InvalidArgument` if the sizes
  /// differ. `source` may be on another device, in which case the data passes through host memory.
  template <Plain T>
  Event copy(const Buffer<T>& source, const Buffer<T>& destination) const {
    return copy_bytes(source.erased(), destination.erased());
  }

  /// Submits a task that makes `buffer` readable again after a task that should have written it failed or was
  /// cancelled. Later tasks see whatever the buffer contains.
  template <Plain T>
  Event clear_failure(const Buffer<T>& buffer) const {
    return submit(Task<void>(clear_failure_call(buffer.erased())));
  }

 protected:
  Queue(std::shared_ptr<detail::Backend> backend, std::shared_ptr<detail::StreamHandle> stream)
      : backend_(std::move(backend)), stream_(std::move(stream)) {}

  /// Returns the device's implementation. Throws `InvalidOperation` after a move, and in the child of a `fork`.
  const std::shared_ptr<detail::Backend>& backend() const;

 private:
  template <class R>
  std::optional<Pending<R>> enqueue(Task<R>&& task, detail::Submission how) const {
    detail::Call&& call = std::move(task).erased();
    if constexpr (std::is_void_v<R>) {
      if (auto state = enqueue_call(std::move(call), how)) return Event(std::move(state));
    } else {
      auto storage = std::make_shared<detail::StorageFor<R>>();
      call.result = storage;
      if (auto state = enqueue_call(std::move(call), how)) return Future<R>(std::move(state), std::move(storage));
    }
    return std::nullopt;
  }

  std::shared_ptr<detail::EventState> enqueue_call(detail::Call&& call, detail::Submission how) const;
  Event copy_bytes(detail::Argument source, const detail::DeviceBytes& destination) const;
  static detail::Call download_call(const detail::DeviceBytes& source);
  static detail::Call clear_failure_call(const detail::DeviceBytes& buffer);

  std::shared_ptr<detail::Backend> backend_;
  std::shared_ptr<detail::StreamHandle> stream_;
};

/// A queue that runs its tasks one after another, in the order of submission. Get one from `Device::stream`.
///
/// Once a task has failed or been cancelled, all later tasks of the stream fail. Copies refer to the same stream.
class YOKE_API Stream : public Queue {
 public:
  /// Returns an event that completes when all tasks submitted so far have completed. It fails if the stream has failed.
  Event mark() const;

 private:
  friend class Device;
  using Queue::Queue;
};

}  // namespace yoke
