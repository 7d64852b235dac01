#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/device.hpp"
#include "yoke/export.h"

namespace yoke {

namespace detail {
class PoolHandle;
}

/// Read-only data with a copy on each device of a pool. Get one from `Pool::replicate`.
template <Plain T>
class Replicated {
 public:
  /// Returns the copy on the device with index `member`. Throws `DeviceLost` if that device was lost before it received
  /// its copy.
  const Buffer<T>& on(std::size_t member) const {
    if (!copies_.at(member)) throw DeviceLost("the device was lost before it had its copy of the data");
    return *copies_[member];
  }

 private:
  friend class Pool;

  std::vector<std::optional<Buffer<T>>> copies_;
};

/// Distributes independent tasks over several devices, largest first. If a device is lost, its tasks are rerun on the
/// others.
///
/// Copies refer to the same pool, and any thread may use them. Destroying the last copy waits for all tasks and their
/// callbacks.
class YOKE_API Pool {
 public:
  /// A device of the pool, with an optional weight.
  struct Member {
    Device device;
    /// The device's relative share of the work. It counts as 1 if only other members have a weight. If none has one,
    /// each task goes to the device that should complete it first, judging by the speeds measured so far.
    std::optional<double> weight;
  };

  /// A task's estimated cost, in any unit that all tasks share. It may differ between the kinds of device, if they use
  /// different algorithms.
  struct Work {
    Work(double anywhere) : Work(anywhere, anywhere) {}
    Work(double cpu, double gpu) : on_cpu(cpu), on_gpu(gpu) {}

    double on_cpu;
    double on_gpu;
  };

  /// The maximum number of times that a task is tried when devices are lost.
  static constexpr unsigned max_attempts = 3;

  /// Makes a pool of one device, which passes each task directly to that device.
  Pool(Device device) : Pool(std::vector<Member>{{std::move(device)}}) {}
  /// Makes a pool of `members`. Throws `InvalidArgument` if there are none, or a weight is not positive and finite.
  explicit Pool(const std::vector<Member>& members);

  /// Returns the devices in the order of the members. `submit` and `Replicated::on` use indices into this list.
  std::span<const Device> devices() const { return devices_; }
  /// Returns the weight of each device, or an empty span if no member has a weight.
  std::span<const double> weights() const { return weights_; }

  /// Chooses a device, calls `make(member)` with its index, and runs the `Task` that this returns. Returns an `Event`,
  /// or a `Future` if the task has a result.
  ///
  /// Throws `InvalidArgument` if `work` is negative or not finite. The call blocks while 4,096 tasks are waiting in
  /// addition to those that the devices can hold.
  ///
  /// `make` may be called on another thread and more than once, and must not block. A task that writes a buffer is not
  /// rerun. The task's errors, and exceptions from `make`, arrive through the event.
  template <class Make>
  auto submit(Work work, Make make) const {
    return submit_as(work, std::move(make), std::type_identity<decltype(make(std::size_t{0}))>());
  }

  /// Copies an array of `size` elements to every device, and returns when all have it. Each call of `next_piece()` must
  /// return the next elements as a vector, so the host need not hold the whole array. Throws `OutOfMemory` if the array
  /// does not fit on a device.
  ///
  /// If `name` is given, the copies are published under it, and nothing is sent to a device that already has a buffer
  /// of that name and size. The name must therefore identify the contents, and you must trust the server's other
  /// clients not to publish other data under it.
  template <Plain T, class NextPiece>
  [[nodiscard]] Replicated<T> replicate(std::size_t size, NextPiece next_piece, std::string_view name = {}) const {
    const auto next_bytes = [&] { return HostData<T>(next_piece()).erased(); };
    Replicated<T> replicated;
    for (const std::optional<Buffer<std::byte>>& copy : replicate_bytes(size, sizeof(T), next_bytes, name)) {
      replicated.copies_.push_back(copy ? std::optional(Buffer<T>(copy->erased())) : std::nullopt);
    }
    return replicated;
  }

 private:
  template <class Make, class R>
  Pending<R> submit_as(Work work, Make make, std::type_identity<Task<R>> /*task*/) const {
    auto make_call = [make = std::move(make)](std::size_t member) -> detail::Call { return make(member).erased(); };
    if constexpr (std::is_void_v<R>) {
      return Event(submit_call(work, std::move(make_call), nullptr));
    } else {
      const auto storage = std::make_shared<detail::VectorStorage<R>>();
      return Future<R>(submit_call(work, std::move(make_call), storage), storage);
    }
  }

  std::shared_ptr<detail::EventState> submit_call(Work work, std::function<detail::Call(std::size_t)> make,
                                                  std::shared_ptr<detail::ResultStorage> result) const;
  std::vector<std::optional<Buffer<std::byte>>> replicate_bytes(std::size_t size, std::size_t element_bytes,
                                                                const std::function<detail::HostBytes()>& next_piece,
                                                                std::string_view name) const;

  std::vector<Device> devices_;
  std::vector<double> weights_;
  std::shared_ptr<detail::PoolHandle> handle_;  // null for a pool of one
};

/// Opens each spec as `open` does, and returns a pool of the devices.
///
/// A server's address adds all of its devices, unless a suffix such as `#1` selects one. `SPEC@2.5` sets a weight. CPU
/// devices divide the default memory budget among themselves.
YOKE_API Pool open_pool(std::span<const std::string> specs, const DeviceOptions& options = {});

}  // namespace yoke
