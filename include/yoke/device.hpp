#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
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

/// The order in which a device starts ready tasks of equal priority.
enum class Policy : std::uint8_t {
  big_first,    ///< Most work first. While the first task does not fit, later ones may overtake it.
  small_first,  ///< Least work first. While the first task does not fit, later ones may overtake it.
  fifo,         ///< In the order in which they became ready. No task overtakes another.
};

/// Whether a device pins its workers to cores, and how it chooses the cores of a team (Wende et al. 2014).
enum class Pinning : std::uint8_t {
  none,             ///< The OS places the workers. If the spec names cores, this means `scatter_compact`.
  scatter_compact,  ///< Different teams are placed far apart, and the members of one team close together.
  compact,          ///< Cores are filled in order, which keeps whole caches and sockets idle for longest.
};

/// The largest value that `DeviceOptions::threads` accepts.
inline constexpr unsigned max_device_threads = 4096;

/// Options for `open`. A remote device uses its server's kernels, threads, memory and policy instead of these, and its
/// queue is no larger than the server allows.
struct DeviceOptions {
  /// The kernels that the device can run.
  Registry kernels;
  /// The number of workers. 0 means one for each core in the spec, or else for each core in the affinity mask, up to
  /// the cgroup's quota and `YOKE_THREADS`. On a GPU, this is the number of tasks that run at once, each on its own
  /// CUDA stream: 16 by default, and at most 128.
  unsigned threads = 0;
  /// The memory budget. 0 means three quarters of the machine's memory, or of the limit set by a cgroup or `ulimit`. On
  /// a GPU, the default and the maximum are seven eighths of its free memory.
  std::size_t memory_bytes = 0;
  Policy policy = Policy::big_first;
  /// Limits on the number of unfinished tasks, and on the host data sent with them. At either limit, `submit` blocks. A
  /// single task may exceed `queue_bytes` if it is alone.
  std::size_t queue_tasks = 4096;
  std::size_t queue_bytes = std::size_t{256} << 20;
  /// If set, the device records its tasks in this trace.
  std::shared_ptr<Trace> trace;
  /// Takes effect only if each worker can have a core of its own.
  Pinning pinning = Pinning::none;
  /// The file with the shared secret for TCP connections. Empty means `yoke/key` in the XDG config folder.
  std::string key_file;
  /// How long to wait for a silent server before its device counts as lost. A server that is only busy still answers.
  /// A pool waits only two seconds if another of its devices can take the work.
  std::chrono::milliseconds patience = std::chrono::hours(1);
  /// Receives notices about servers that are silent, down or back. Any thread may call it, and it must not throw. By
  /// default they go to standard error.
  std::function<void(const std::string& text)> on_note;
};

/// The fixed properties of an open device.
struct DeviceInfo {
  std::string name;   ///< The spec that opens the device.
  std::string model;  ///< The model name of the CPU or GPU.
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  /// The OS numbers of the cores that the workers are pinned to. Empty if they are not pinned.
  std::vector<unsigned> cores;
  DeviceKind kind = DeviceKind::cpu;  ///< For a remote device, the kind of the server's device.
  bool is_remote = false;             ///< Whether the device belongs to another process.
};

/// Counts one client's tasks that have the same kernel and state.
struct TaskGroup {
  std::string kernel;
  std::string state;  ///< "running", or what the tasks are waiting for, such as "waiting for memory".
  std::size_t count = 0;
};

/// The load that one client of a server puts on a device.
struct ClientStatus {
  std::string name;
  std::size_t queued = 0;
  std::size_t running = 0;
  std::size_t memory_used_bytes = 0;
  std::vector<TaskGroup> tasks;
};

/// A snapshot of a device's load. For a server's device, the figures cover all clients.
struct DeviceStatus {
  std::size_t queued = 0;  ///< Tasks that are waiting for other tasks, cores or memory.
  std::size_t running = 0;
  std::size_t memory_used_bytes = 0;  ///< Buffers, plus the memory that running tasks have reserved.
  std::size_t memory_peak_bytes = 0;
  std::size_t memory_bytes = 0;  ///< The whole budget. `DeviceInfo` may show only this client's quota.
  std::vector<ClientStatus> other_clients;
};

/// A handle to a CPU, a GPU or a server's device, which holds buffers and runs kernels. Get one from `open`.
///
/// Tasks submitted directly to the device may run concurrently and in any order, within the rules of `Queue`. Use a
/// `Stream` to run tasks in sequence.
///
/// Copies refer to the same device, and any thread may use them. When the last copy, stream and buffer have been
/// destroyed, the device runs its remaining tasks and closes. In the child of a `fork`, using an inherited handle
/// throws `InvalidOperation`.
class YOKE_API Device : public Queue {
 public:
  explicit Device(std::shared_ptr<detail::Backend> backend) : Queue(std::move(backend), nullptr) {}

  /// Returns the device's name, kind and budgets.
  DeviceInfo info() const;
  /// Returns the device's current load.
  DeviceStatus status() const;
  /// Returns true if the device is known to be lost, so that all further work fails with `DeviceLost`. Never blocks.
  bool lost() const;

  /// Creates a new stream on this device.
  Stream stream() const;

  /// Allocates a buffer of `size` elements, filled with zeros.
  ///
  /// If memory is short, it waits for running tasks to free some. Throws `OutOfMemory` if the buffer cannot fit unless
  /// other buffers are dropped.
  template <Plain T>
  [[nodiscard]] Buffer<T> allocate(std::size_t size) const {
    return Buffer<T>(allocate_bytes(size, sizeof(T), {}));
  }

  /// Allocates a buffer that holds a copy of the contiguous range `elements`, and waits and throws as `allocate` does.
  /// The caller may change `elements` as soon as this returns.
  template <class Range, Plain T = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
  [[nodiscard]] Buffer<T> upload(const Range& elements) const {
    const std::span<const T> source(std::data(elements), std::size(elements));
    return Buffer<T>(allocate_bytes(source.size(), sizeof(T), std::as_bytes(source)));
  }

  /// Shares `buffer` with the device's other clients, which can `find` it under `name` for as long as any client holds
  /// a handle to it. Returns false if another buffer has that name.
  ///
  /// It first waits for the tasks that write `buffer`. The whole allocation then becomes read-only, even if the name is
  /// taken. Throws `InvalidArgument` unless the name has 1 to 255 bytes.
  template <Plain T>
  bool publish(std::string_view name, const Buffer<T>& buffer) const {
    return publish_bytes(name, buffer.erased(), detail::Passing<In<T>>::parameter);
  }

  /// Returns the buffer published under `name`, if there is one. Throws `InvalidArgument` if its element type differs.
  template <Plain T>
  [[nodiscard]] std::optional<Buffer<T>> find(std::string_view name) const {
    const std::optional<detail::DeviceBytes> bytes = find_bytes(name, detail::Passing<In<T>>::parameter);
    return bytes ? std::optional(Buffer<T>(*bytes)) : std::nullopt;
  }

  /// Returns a kernel's signature, for callers that have no `Kernel` declaration, such as language bindings. The
  /// signature stays valid while the device is open.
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

/// Opens the device that `spec` names:
///
///     cpu                worker threads in this process, placed by the OS
///     cpu:0-3,8          worker threads pinned to those cores
///     cuda:0             a GPU, by CUDA's numbering; `cuda` means `cuda:0`
///     unix:PATH          the first device of a server on this host; `unix:PATH#1` is its second
///     tcp://HOST:PORT    the same, for a server on any host
///
/// Each call returns a separate `Device`, with its own queue and buffers, even for the same spec.
///
/// Throws `InvalidArgument` for any other spec, for cores outside the affinity mask, and for options out of range.
/// Throws `IoError` if the GPU is missing or unusable, or if the server cannot be reached or refuses the connection.
YOKE_API Device open(std::string_view spec = "cpu", const DeviceOptions& options = {});

/// Returns the specs of this machine's devices: "cpu", followed by each GPU that is recent enough to use.
YOKE_API std::vector<std::string> local_devices();

/// Returns the specs in the environment variable `YOKE_DEVICES`, or `fallback` if it has none.
YOKE_API std::vector<std::string> default_devices(std::vector<std::string> fallback = {"cpu"});

}  // namespace yoke
