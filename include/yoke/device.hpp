#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "yoke/buffer.hpp"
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

inline constexpr unsigned max_device_threads = 4096;

struct DeviceOptions {
  Registry kernels;
  /// 0 takes the cores named in the spec, or else those of the affinity mask, up to the cgroup's quota.
  unsigned threads = 0;
  /// 0 takes three quarters of the machine's memory, or of the cgroup's limit.
  std::size_t memory_bytes = 0;
  Policy policy = Policy::big_first;
  /// Bounds on the tasks that have not ended, and on the host data that they carry. One task may exceed the bytes
  /// alone.
  std::size_t queue_tasks = 4096;
  std::size_t queue_bytes = std::size_t{256} << 20;
  std::shared_ptr<Trace> trace;
};

struct DeviceInfo {
  std::string name;   ///< The spec that opens it.
  std::string model;  ///< The processor.
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
  /// The system's numbers of the cores that its workers are pinned to; empty if they aren't.
  std::vector<unsigned> cores;
};

struct DeviceStatus {
  std::size_t queued = 0;  ///< Tasks that wait for other tasks, cores or memory.
  std::size_t running = 0;
  std::size_t memory_used_bytes = 0;  ///< Buffers, and what running tasks have reserved.
  std::size_t memory_peak_bytes = 0;
};

/// Memory, and something that runs kernels. Tasks submitted to the device itself run side by side, in no fixed order.
///
/// Copies refer to the same device. It closes, after running all its tasks, when the last of them and of its streams
/// and buffers has gone. In the child of a `fork`, using any inherited handle throws `InvalidOperation`.
class Device : public Queue {
 public:
  explicit Device(std::shared_ptr<detail::Backend> backend) : Queue(std::move(backend), nullptr) {}

  DeviceInfo info() const;
  DeviceStatus status() const;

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

 private:
  detail::DeviceBytes allocate_bytes(std::size_t size, std::size_t element_bytes,
                                     std::span<const std::byte> contents) const;
};

/// Opens `cpu`, whose workers the system places, or `cpu:0-3,8`, whose workers are pinned to those cores.
///
/// Throws `InvalidArgument` for any other spec, for cores outside the affinity mask, and for options out of range.
Device open(std::string_view spec = "cpu", const DeviceOptions& options = {});

}  // namespace yoke
