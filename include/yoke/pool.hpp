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

/// Read-only data with a copy on each device of a pool.
template <Plain T>
class Replicated {
 public:
  /// Throws `DeviceLost` if that device was lost before it had its copy.
  const Buffer<T>& on(std::size_t member) const {
    if (!copies_.at(member)) throw DeviceLost("the device was lost before it had its copy of the data");
    return *copies_[member];
  }

 private:
  friend class Pool;

  std::vector<std::optional<Buffer<T>>> copies_;
};

/// Spreads independent tasks over devices, big ones first, and reruns elsewhere what a lost device had.
///
/// Copies refer to the same pool, and any thread may use them. The last to go waits for all tasks and their callbacks.
class YOKE_API Pool {
 public:
  struct Member {
    Device device;
    /// Its share of the work; 1 if only others have one. With no weights, a task goes where it should end soonest, by
    /// the speeds measured so far.
    std::optional<double> weight;
  };

  /// How often a task is tried, at most.
  static constexpr unsigned max_attempts = 3;

  /// A pool of one, which hands tasks straight on.
  Pool(Device device) : Pool(std::vector<Member>{{std::move(device)}}) {}
  /// Throws `InvalidArgument` if there are no members, or a weight is not positive and finite.
  explicit Pool(const std::vector<Member>& members);

  std::span<const Device> devices() const { return devices_; }
  /// For each device; empty if no member has one.
  std::span<const double> weights() const { return weights_; }

  /// Runs the `Task` that `make(member)` returns for the index of the chosen device. `work` is in any unit that all
  /// tasks share. Blocks while 4,096 more tasks are unfinished than the devices hold.
  ///
  /// `make` may be called on another thread, and more than once; it must not block. A task that writes a buffer is
  /// not rerun. Errors, those of `make` included, arrive through the event.
  template <class Make>
  auto submit(double work, Make make) const {
    return submit_as(work, std::move(make), std::type_identity<decltype(make(std::size_t{0}))>());
  }

  /// Sends `size` elements to each device, once. `next_piece()` returns the next of them as a vector, so the host need
  /// not hold them all. Throws `OutOfMemory` if a device has no room.
  ///
  /// With a `name`, the copies are published, and a device that has that name already is sent nothing. So the name must
  /// tell the contents apart, and the server's other clients must be trusted with it.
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
  Pending<R> submit_as(double work, Make make, std::type_identity<Task<R>> /*task*/) const {
    auto make_call = [make = std::move(make)](std::size_t member) -> detail::Call { return make(member).erased(); };
    if constexpr (std::is_void_v<R>) {
      return Event(submit_call(work, std::move(make_call), nullptr));
    } else {
      const auto storage = std::make_shared<detail::VectorStorage<R>>();
      return Future<R>(submit_call(work, std::move(make_call), storage), storage);
    }
  }

  std::shared_ptr<detail::EventState> submit_call(double work, std::function<detail::Call(std::size_t)> make,
                                                  std::shared_ptr<detail::ResultStorage> result) const;
  std::vector<std::optional<Buffer<std::byte>>> replicate_bytes(std::size_t size, std::size_t element_bytes,
                                                                const std::function<detail::HostBytes()>& next_piece,
                                                                std::string_view name) const;

  std::vector<Device> devices_;
  std::vector<double> weights_;
  std::shared_ptr<detail::PoolHandle> handle_;  // null for a pool of one
};

/// Opens each spec as `open` does, but takes all of a server's devices unless one is named. `SPEC@2.5` gives a weight.
/// CPU devices divide the default memory between them.
YOKE_API Pool open_pool(std::span<const std::string> specs, const DeviceOptions& options = {});

}  // namespace yoke
