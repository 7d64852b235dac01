#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "yoke/buffer.hpp"
#include "yoke/device_kind.hpp"
#include "yoke/export.h"
#include "yoke/queue.hpp"
#include "yoke/registry.hpp"

namespace yoke {

class Trace;

/// Which waiting task goes next, among those of equal priority.
enum class Policy : std::uint8_t {
  big_first,    ///< The most work first; while that doesn't fit, smaller tasks may pass it.
  small_first,  ///< The least work first, likewise.
  fifo,         ///< In the order that they became ready; none passes another.
};

/// Which cores a device's workers are tied to, and so which a team gets (Wende et al. 2014).
enum class Pinning : std::uint8_t {
  none,             ///< The system places them. With cores in the spec, it stands for `scatter_compact`.
  scatter_compact,  ///< Teams lie far apart, and the members of each close together.
  compact,          ///< Cores fill up in order, which leaves whole caches and sockets idle for longest.
};

inline constexpr unsigned max_device_threads = 4096;

/// A remote device has its server's kernels, budget and policy, and no larger queue than the server allows.
struct DeviceOptions {
  Registry kernels;
  /// 0 takes the cores named in the spec, or else those of the affinity mask, up to the cgroup's quota. On a GPU
  /// this is how many tasks run at once, each on a CUDA stream: 16 by default, and at most 128.
  unsigned threads = 0;
  /// 0 takes three quarters of the machine's memory, or of a cgroup's or ulimit's bound. A GPU gives at most, and by
  /// default, seven eighths of what is free on it.
  std::size_t memory_bytes = 0;
  Policy policy = Policy::big_first;
  /// Bounds on the tasks that have not ended, and on the host data that they carry. One task may exceed the bytes
  /// alone.
  std::size_t queue_tasks = 4096;
  std::size_t queue_bytes = std::size_t{256} << 20;
  std::shared_ptr<Trace> trace;
  /// It holds only if each worker can have a core of its own.
  Pinning pinning = Pinning::none;
  /// The secret for TCP. Empty takes `yoke/key` in the XDG config folder.
  std::string key_file;
  /// A server that gives no sign of life for so long is lost. A busy one still answers.
  std::chrono::milliseconds patience{5000};
};

struct DeviceInfo {
  std::string name;   ///< The spec that opens it.
  std::string model;  ///< The processor.
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  /// The system's numbers of the cores that its workers are pinned to; empty if they aren't.
  std::vector<unsigned> cores;
  DeviceKind kind = DeviceKind::cpu;  ///< For a remote device, that of the server's.
};

/// A client's tasks of one kernel that are in the same state.
struct TaskGroup {
  std::string kernel;
  std::string state;  ///< "running", or what they wait for, as in "waiting for memory".
  std::size_t count = 0;
};

struct ClientStatus {
  std::string name;
  std::size_t queued = 0;
  std::size_t running = 0;
  std::size_t memory_used_bytes = 0;
  std::vector<TaskGroup> tasks;
};

/// Of a server's device, the figures cover all clients.
struct DeviceStatus {
  std::size_t queued = 0;  ///< Tasks that wait for other tasks, cores or memory.
  std::size_t running = 0;
  std::size_t memory_used_bytes = 0;  ///< Buffers, and what running tasks have reserved.
  std::size_t memory_peak_bytes = 0;
  std::size_t memory_bytes = 0;  ///< The whole budget, of which `DeviceInfo` may show only a quota.
  std::vector<ClientStatus> other_clients;
};

/// Memory, and something that runs kernels. Tasks submitted to the device itself run side by side, in no fixed order.
///
/// Copies refer to the same device. It closes, after running all its tasks, when the last of them and of its streams
/// and buffers has gone. In the child of a `fork`, using any inherited handle throws `InvalidOperation`.
class YOKE_API Device : public Queue {
 public:
  explicit Device(std::shared_ptr<detail::Backend> backend) : Queue(std::move(backend), nullptr) {}

  DeviceInfo info() const;
  DeviceStatus status() const;
  /// Whether it is known to fail everything with `DeviceLost` from now on. Never blocks.
  bool lost() const;

  Stream stream() const;

  /// A buffer of zero bits. Waits for running tasks to make room; throws `OutOfMemory` if only dropping other buffers
  /// could.
  template <Plain T>
  [[nodiscard]] Buffer<T> allocate(std::size_t size) const {
    return Buffer<T>(allocate_bytes(size, sizeof(T), {}));
  }

  /// As `allocate`, filled with a copy of `elements`, which the caller may change as soon as this returns.
  template <class Range, Plain T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
  [[nodiscard]] Buffer<T> upload(const Range& elements) const {
    const std::span<const T> source(std::data(elements), std::size(elements));
    return Buffer<T>(allocate_bytes(source.size(), sizeof(T), std::as_bytes(source)));
  }

  /// Waits for the tasks that write `buffer`, makes it read-only, and lets the device's other clients `find` it. The
  /// name lasts for as long as anyone has a handle. Returns false if another buffer has the name.
  template <Plain T>
  bool publish(std::string_view name, const Buffer<T>& buffer) const {
    return publish_bytes(name, buffer.erased(), detail::Passing<In<T>>::parameter);
  }

  /// The buffer that is published under `name`, if any. Throws `InvalidArgument` if its elements are of another type.
  template <Plain T>
  [[nodiscard]] std::optional<Buffer<T>> find(std::string_view name) const {
    const std::optional<detail::DeviceBytes> bytes = find_bytes(name, detail::Passing<In<T>>::parameter);
    return bytes ? std::optional(Buffer<T>(*bytes)) : std::nullopt;
  }

  /// For callers that have no declaration of the kernel. It is valid for as long as the device is open.
  ///
  /// Throws `InvalidArgument` if the device has no such kernel.
  detail::Signature signature_of(std::string_view kernel) const;

  const std::shared_ptr<detail::Backend>& erased() const { return backend(); }

 private:
  bool publish_bytes(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) const;
  std::optional<detail::DeviceBytes> find_bytes(std::string_view name, const detail::Parameter& element) const;
  detail::DeviceBytes allocate_bytes(std::size_t size, std::size_t element_bytes,
                                     std::span<const std::byte> contents) const;
};

/// Opens a device by its spec:
///
///     cpu                workers in this process, which the system places
///     cpu:0-3,8          workers that are pinned to those cores
///     cuda:0             a GPU, by CUDA's numbering; `cuda` is the same
///     unix:PATH          the first device of a server on this host; `unix:PATH#1` is its second
///     tcp://HOST:PORT    likewise, on any host
///
/// Throws `InvalidArgument` for any other spec, for cores outside the affinity mask, and for options out of range;
/// `IoError` if there is no such GPU to use, or the server cannot be reached or refuses.
YOKE_API Device open(std::string_view spec = "cpu", const DeviceOptions& options = {});

/// The specs of this machine's own devices: "cpu", and then each GPU that is recent enough.
YOKE_API std::vector<std::string> local_devices();

}  // namespace yoke
