#pragma once

// The type-erased form of kernels and tasks, which every device takes. The typed API is a thin layer over it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "yoke/export.h"
#include "yoke/plan.hpp"

namespace yoke {
class Team;
namespace cuda {
class Context;
}
}  // namespace yoke

namespace yoke::detail {

class Backend;
class BufferHandle;
class EventState;
class StreamHandle;

inline constexpr std::size_t max_parameters = 16;
inline constexpr std::size_t max_value_bytes = 64;

/// How a kernel uses a parameter: as a plain value, `In`, `Out`, `InOut`, `Table` or `Result`.
enum class Role : std::uint8_t { value, in, out, in_out, table, result };
enum class ElementKind : std::uint8_t { signed_integer, unsigned_integer, floating_point, other };

/// The run-time description of one kernel parameter.
struct Parameter {
  Role role = Role::value;
  ElementKind kind = ElementKind::other;
  std::uint32_t element_bytes = 0;
  /// A hash of a struct's members (see layout.hpp), or 0 if they are not known.
  std::uint16_t layout = 0;

  bool operator==(const Parameter&) const = default;
  /// Returns whether the two are equal, where an unknown layout counts as equal to any.
  bool matches(const Parameter& other) const {
    return role == other.role && kind == other.kind && element_bytes == other.element_bytes &&
           (layout == other.layout || layout == 0 || other.layout == 0);
  }
};

/// A kernel's name and parameters. It owns neither: both views refer to constants that outlive the task.
struct Signature {
  std::string_view name;
  std::span<const Parameter> parameters;
};

using ValueBytes = std::array<std::byte, max_value_bytes>;

/// Immutable host data that is sent with a task. `owner` keeps `bytes` alive.
struct HostBytes {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

/// A byte range of a device buffer: the untyped form of `Buffer`.
struct DeviceBytes {
  std::shared_ptr<BufferHandle> handle;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// One argument of a task, as the caller passed it.
using Argument = std::variant<ValueBytes, HostBytes, DeviceBytes>;

/// The host memory that a device writes a task's result into, so that the result reaches the caller without a copy.
class YOKE_API ResultStorage {
 public:
  virtual ~ResultStorage() = default;
  /// Sets the size of the result, and returns the memory to write it to.
  virtual std::span<std::byte> resize(std::size_t bytes) = 0;
};

/// An argument as a kernel or its plan receives it, with `size` in bytes. A plan gets `data` only for values and
/// tables.
struct Operand {
  std::byte* data;
  std::size_t size;
};

/// A registered kernel: its signature, and its functions with the parameter types erased.
struct ErasedKernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::function<Plan(std::span<Operand>)> plan;
  /// `cpu` and `cuda` may reduce the size of the last operand to shorten a result.
  std::function<void(Team&, std::span<Operand>)> cpu;
  std::function<void(yoke::cuda::Context&, std::span<Operand>)> cuda;
  std::function<Plan(std::span<Operand>)> cuda_plan;
  /// True for the built-in copies. They use host data in place, so it does not count against the device's memory.
  bool is_transfer = false;
  /// True for a closure that returns a value. Its last operand points to the `ResultStorage` itself.
  bool returns_value = false;

  /// Returns false for a built-in kernel that computes nothing and only orders other tasks.
  bool has_work() const { return cpu || cuda; }
};

/// A kernel invocation with its arguments and options: the untyped form of `Task`.
struct Call {
  Signature signature;
  std::vector<Argument> arguments;
  /// If set, the device runs this kernel instead of looking one up in its registry.
  std::shared_ptr<const ErasedKernel> closure;
  std::shared_ptr<ResultStorage> result;
  std::vector<std::shared_ptr<EventState>> after;
  unsigned threads = 0;  ///< The team's size; 0 lets the scheduler choose.
  int priority = 0;
  bool enqueues_early = false;
  /// The caller's estimates of the work, for a pool. They are 0 if there are none.
  double work_on_cpu = 0;
  double work_on_gpu = 0;
};

/// How to submit a call: as `Queue::submit`, `Queue::try_submit` or `Queue::run` does, in that order.
enum class Submission : std::uint8_t { block_if_full, refuse_if_full, run_here_if_idle };

}  // namespace yoke::detail
