#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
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
#include "yoke/team.hpp"

namespace yoke {

namespace detail {
class PoolHandle;
struct PoolContents;

YOKE_API DeviceBytes replica_on(const DeviceBytes& replicated, std::size_t member);
YOKE_API DeviceBytes replica_on(const DeviceBytes& replicated, const Device& device);
}  // namespace detail

/// Read-only data with a copy on each device of a pool. Get one from `Pool::replicate`, and pass it to the pool's tasks
/// like a buffer.
template <Plain T>
class Replicated : public Buffer<T> {
 public:
  using Buffer<T>::Buffer;

  Replicated slice(std::size_t first, std::size_t count) const {
    return Replicated(Buffer<T>::slice(first, count).erased());
  }

  /// Returns the read-only copy on one device of the pool, given the device or its index. If that has no copy, this
  /// throws `DeviceLost` or `OutOfMemory`.
  Buffer<T> on(const Device& device) const { return Buffer<T>(detail::replica_on(this->erased(), device)); }
  Buffer<T> on(std::size_t member) const { return Buffer<T>(detail::replica_on(this->erased(), member)); }
};

template <class State>
class StickyStream;

/// Takes tasks as a device does, and spreads them over several devices: by priority, and then largest first. Their
/// arguments are values, host data and `Replicated` data.
///
/// A task goes only to a device that has the memory for it. It moves to another device if its own refuses it, is lost,
/// or keeps it waiting while another is idle. So a kernel may run more than once for one task.
///
/// Copies refer to the same pool, and any thread may use them. Destroying the last copy waits for all tasks and their
/// callbacks. A pool of one device leaves that to the device, which waits when it closes.
class YOKE_API Pool : public Queue {
 public:
  /// A device of the pool, with an optional weight.
  struct Member {
    Device device;
    /// The device's relative share of the work. It counts as 1 if only other members have a weight. If none has one,
    /// each task goes to the device that should complete it first, judging by the speeds measured so far.
    std::optional<double> weight;
  };

  /// A task's estimated cost, as in `Task::estimate`.
  struct Work {
    Work(double anywhere) : Work(anywhere, anywhere) {}
    Work(double cpu, double gpu) : on_cpu(cpu), on_gpu(gpu) {}

    double on_cpu;
    double on_gpu;
  };

  /// The maximum number of times that a task is tried when devices are lost.
  static constexpr unsigned max_attempts = 3;

  /// Makes a pool of one device. It has the rules of any pool, but passes each task directly to that device.
  Pool(Device device) : Pool(std::vector<Member>{{std::move(device)}}) {}
  /// Makes a pool of `members`. Throws `InvalidArgument` if there are none, or a weight is not positive and finite.
  explicit Pool(const std::vector<Member>& members);
  explicit Pool(detail::PoolContents& contents);

  /// Returns the devices that the pool began with, in the order of the members. A server that joins later is not
  /// listed.
  std::span<const Device> devices() const { return devices_; }
  /// Returns the weight of each device, or an empty span if no member has a weight.
  std::span<const double> weights() const { return weights_; }
  /// Returns the load of each device that is not lost.
  std::vector<DeviceStatus> status() const;

  using Queue::submit;

  /// Submits a task that differs from device to device, such as one that writes a buffer there. The pool chooses one of
  /// `devices()`, calls `make` with its index, and runs the `Task` that this returns.
  ///
  /// `make` may be called on another thread and more than once, and must not block. A task that writes a buffer is not
  /// rerun. The task's errors, and exceptions from `make`, arrive through the event. Throws `InvalidArgument` if `work`
  /// is negative or not finite.
  template <class Make>
  requires std::is_invocable_v<Make&, std::size_t>
  auto submit(Work work, Make make) const {
    return submit_as(work, std::move(make), std::type_identity<decltype(make(std::size_t{0}))>());
  }

  /// Copies the contiguous range `elements` to every device that has room for it, and returns when all have it. Throws
  /// `OutOfMemory` if none has room.
  ///
  /// A pool that may take in a server later keeps a backup for it, in memory up to 16 MiB and otherwise in a temporary
  /// file. It keeps none if one of its CPU devices in this process is large enough for the data.
  ///
  /// If `name` is given, the copies are published under it, and nothing is sent to a device that already has a buffer
  /// of that name and size. The name must therefore identify the contents, and you must trust the server's other
  /// clients not to publish other data under it.
  template <class Range, Plain T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
  [[nodiscard]] Replicated<T> replicate(const Range& elements, std::string_view name = {}) const {
    return Replicated<T>(replicate_bytes(std::as_bytes(std::span(std::data(elements), std::size(elements))), name));
  }

  /// Likewise for an array of `size` elements that the host need not hold whole. Each call of `next_piece()` must
  /// return the next elements as a vector.
  template <Plain T, class NextPiece>
  [[nodiscard]] Replicated<T> replicate(std::size_t size, NextPiece next_piece, std::string_view name = {}) const {
    const auto next_bytes = [&] { return HostData<T>(next_piece()).erased(); };
    return Replicated<T>(replicate_bytes(size, sizeof(T), next_bytes, name));
  }

  /// Returns a stream of jobs that share state on one device. `setup(device)` must return that state, such as a
  /// `Stream` and some buffers.
  template <class Setup, class State = std::invoke_result_t<Setup&, const Device&>>
  [[nodiscard]] StickyStream<State> stream(Setup setup) const {
    return StickyStream<State>(*this, std::move(setup));
  }

  /// Splits `count` items into one range for each of `devices()`, for work that stays where it is put. No device gets
  /// more items than fit in its memory at `item_bytes` each, unless all are full.
  ///
  /// The ranges follow the weights. Without weights, they follow `speed(device)`, which usually returns a
  /// `measure_speed`, or else the devices' threads. A device for which `speed` throws `OutOfMemory` gets nothing.
  std::vector<IndexRange> partition(std::size_t count, const std::function<double(const Device&)>& speed = {},
                                    std::size_t item_bytes = 0) const;

  /// Presents the pool as a device without streams, whose buffers are replicated. Language bindings use it.
  Device erased() const { return Device(backend()); }

 private:
  template <class State>
  friend class StickyStream;

  template <class Make, class R>
  Pending<R> submit_as(Work work, Make make, std::type_identity<Task<R>> /*task*/) const {
    auto make_call = [make = std::move(make)](std::size_t member) -> detail::Call { return make(member).erased(); };
    if constexpr (std::is_void_v<R>) {
      return Event(submit_call(work, std::move(make_call), nullptr));
    } else {
      const auto storage = std::make_shared<detail::StorageFor<R>>();
      return Future<R>(submit_call(work, std::move(make_call), storage), storage);
    }
  }

  explicit Pool(detail::PoolContents&& contents) : Pool(contents) {}

  std::shared_ptr<detail::EventState> submit_call(Work work, const std::function<detail::Call(std::size_t)>& make,
                                                  std::shared_ptr<detail::ResultStorage> result) const;
  detail::DeviceBytes replicate_bytes(std::span<const std::byte> bytes, std::string_view name) const;
  detail::DeviceBytes replicate_bytes(std::size_t size, std::size_t element_bytes,
                                      const std::function<detail::HostBytes()>& next_piece,
                                      std::string_view name) const;
  /// Calls `job` with a device, and again with another if that is lost or lacks memory. `preferred` may be null.
  void run_on_one_device(const Device* preferred, detail::FunctionRef<void(const Device&)> job) const;

  std::vector<Device> devices_;
  std::vector<double> weights_;
  std::shared_ptr<detail::PoolHandle> handle_;  // null for a pool of one
};

/// State that stays on one device of a pool from job to job. Get one from `Pool::stream`.
///
/// The state is set up again on another device if its own is lost, lacks memory, or has far more than its share of the
/// jobs. So `setup` must rebuild it from data on the host, which each job keeps up to date. Only one thread at a time
/// may use a sticky stream.
template <class State>
class StickyStream {
 public:
  StickyStream(Pool pool, std::function<State(const Device&)> setup)
      : pool_(std::move(pool)), setup_(std::move(setup)) {}

  /// Calls `job(state)` on the calling thread, and returns its result. The job should submit tasks and wait for them.
  /// If it throws, the state is dropped. After `DeviceLost` and `OutOfMemory` it is tried on the other devices.
  template <class Job>
  auto run(const Job& job) {
    using R = std::invoke_result_t<const Job&, State&>;
    if constexpr (std::is_void_v<R>) {
      pool_.run_on_one_device(device_ ? &*device_ : nullptr, [&](const Device& device) { run_on(device, job); });
    } else {
      detail::ValueStorage<R> result;
      run([&](State& state) { result.set(job(state)); });
      return result.take();
    }
  }

  /// Drops the state, so that the next job sets it up anew.
  void reset() { state_.reset(); }

 private:
  template <class Job>
  void run_on(const Device& device, const Job& job) try {
    if (!device_ || device_->erased() != device.erased()) reset();
    device_ = device;
    if (!state_) state_.emplace(setup_(device));
    job(*state_);
  } catch (...) {
    reset();
    throw;
  }

  Pool pool_;
  std::function<State(const Device&)> setup_;
  std::optional<Device> device_;
  std::optional<State> state_;
};

/// Calls `trial` four times, and returns `work` divided by the seconds of the fastest call.
YOKE_API double measure_speed(double work, detail::FunctionRef<void()> trial);

/// Opens each spec as `open` does, and returns a pool of the devices.
///
/// A server's address adds all of its devices, unless a suffix such as `#1` selects one. `SPEC@2.5` sets a weight. CPU
/// devices divide the default memory budget among themselves.
///
/// A server that cannot be reached is left out with a note, unless no device would be left. The pool connects to it
/// again while there is work, as it does to a server that it has lost.
YOKE_API Pool open_pool(std::span<const std::string> specs, const DeviceOptions& options = {});
inline Pool open_pool(std::initializer_list<std::string> specs, const DeviceOptions& options = {}) {
  return open_pool(std::span(specs.begin(), specs.size()), options);
}
/// Opens a pool of `default_devices()`.
inline Pool open_pool(const DeviceOptions& options = {}) { return open_pool(default_devices(), options); }

}  // namespace yoke
