#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/buffer.hpp"
#include "yoke/event.hpp"
#include "yoke/export.h"
#include "yoke/kernel.hpp"
#include "yoke/task.hpp"

namespace yoke {

/// What submitting a `Task<R>` returns.
template <class R>
using Pending = std::conditional_t<std::is_void_v<R>, Event, Future<R>>;

/// Takes tasks: the common face of `Device` and `Stream`. Any thread may call any function.
///
/// Two tasks that touch the same bytes of a buffer, one of them writing, run in the order of submission on any queues.
/// A task's errors, its plan's included, arrive through its event. A task that reads what a failed task should have
/// written fails too. Only what cannot reach the device is refused on the spot, with `InvalidArgument`: a buffer of
/// another device, a published one to write to, and for a remote device a closure or more than 64 MiB of tables.
class YOKE_API Queue {
 public:
  /// Returns once the task is queued. While the device's queue is full it blocks; inside a kernel or callback it
  /// throws `InvalidOperation` instead. The task keeps its buffers and host data alive.
  template <class R>
  Pending<R> submit(Task<R> task) const {
    return *enqueue(std::move(task), detail::Submission::wait_for_room);
  }

  template <class... Parameters, class... Arguments>
  auto submit(const Kernel<Parameters...>& kernel, Arguments&&... arguments) const {
    return *enqueue(kernel(std::forward<Arguments>(arguments)...), detail::Submission::wait_for_room);
  }

  /// As `submit`, but returns nothing if the queue is full.
  template <class R>
  [[nodiscard]] std::optional<Pending<R>> try_submit(const Task<R>& task) const {
    return enqueue(Task<R>(task), detail::Submission::refuse_if_full);
  }

  /// Submits, waits and returns the result. If the task can start at once on a device that is in this process and not
  /// pinned, the calling thread works in place of a worker, so a short call costs no wake-up.
  template <class R>
  R run(Task<R> task) const {
    Pending<R> pending = *enqueue(std::move(task), detail::Submission::run_here_if_idle);
    if constexpr (std::is_void_v<R>) {
      pending.wait();
    } else {
      return pending.get();
    }
  }

  template <class... Parameters, class... Arguments>
  auto run(const Kernel<Parameters...>& kernel, Arguments&&... arguments) const {
    return run(kernel(std::forward<Arguments>(arguments)...));
  }

  /// Copies `source` to the host.
  template <Plain T>
  [[nodiscard]] Future<std::vector<T>> download(const Buffer<T>& source) const {
    return submit(Task<std::vector<T>>(download_call(source.erased())));
  }

  /// Overwrites `destination` with host data of the same size.
  template <Plain T>
  Event write(std::type_identity_t<HostData<T>> source, const Buffer<T>& destination) const {
    return copy_bytes(std::move(source).erased(), destination.erased());
  }

  /// Overwrites `destination` with `source`, which has the same size and may live on another device.
  template <Plain T>
  Event copy(const Buffer<T>& source, const Buffer<T>& destination) const {
    return copy_bytes(source.erased(), destination.erased());
  }

  /// Lets later tasks read `buffer` as it is, though a task that should have written it failed or was cancelled.
  template <Plain T>
  Event clear_failure(const Buffer<T>& buffer) const {
    return submit(Task<void>(clear_failure_call(buffer.erased())));
  }

 protected:
  Queue(std::shared_ptr<detail::Backend> backend, std::shared_ptr<detail::StreamHandle> stream)
      : backend_(std::move(backend)), stream_(std::move(stream)) {}

  /// Throws `InvalidOperation` in the child of a `fork`.
  const std::shared_ptr<detail::Backend>& backend() const;

 private:
  template <class R>
  std::optional<Pending<R>> enqueue(Task<R>&& task, detail::Submission how) const {
    detail::Call&& call = std::move(task).erased();
    if constexpr (std::is_void_v<R>) {
      if (auto state = enqueue_call(std::move(call), how)) return Event(std::move(state));
    } else {
      auto storage = std::make_shared<detail::VectorStorage<R>>();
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

/// Runs its tasks one after another. Once one has failed or been cancelled, all later ones fail.
class YOKE_API Stream : public Queue {
 public:
  /// An event that ends when all tasks submitted so far have, with the stream's failure if it has one.
  Event mark() const;

 private:
  friend class Device;
  using Queue::Queue;
};

}  // namespace yoke
