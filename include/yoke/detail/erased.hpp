#pragma once

// The one untyped form of kernels and tasks that every device takes. The typed API is a thin layer over it.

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

enum class Role : std::uint8_t { value, in, out, in_out, table, result };
enum class ElementKind : std::uint8_t { signed_integer, unsigned_integer, floating_point, other };

struct Parameter {
  Role role = Role::value;
  ElementKind kind = ElementKind::other;
  std::uint32_t element_bytes = 0;

  bool operator==(const Parameter&) const = default;
};

/// Both views refer to constants.
struct Signature {
  std::string_view name;
  std::span<const Parameter> parameters;
};

using ValueBytes = std::array<std::byte, max_value_bytes>;

/// Immutable host data that travels with a task.
struct HostBytes {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

struct DeviceBytes {
  std::shared_ptr<BufferHandle> handle;
  std::size_t offset = 0;
  std::size_t size = 0;
};

using Argument = std::variant<ValueBytes, HostBytes, DeviceBytes>;

/// Where a device puts a result, so that it reaches the caller's vector without a copy.
class YOKE_API ResultStorage {
 public:
  virtual ~ResultStorage() = default;
  virtual std::span<std::byte> resize(std::size_t bytes) = 0;
};

/// An argument as a kernel sees it. A plan gets no `data` for arrays.
struct Operand {
  std::byte* data;
  std::size_t size;
};

struct ErasedKernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::function<Plan(std::span<Operand>)> plan;
  /// Both lower the size of the last operand to shorten a result.
  std::function<void(Team&, std::span<Operand>)> cpu;
  std::function<void(yoke::cuda::Context&, std::span<Operand>)> cuda;
  std::function<Plan(std::span<Operand>)> cuda_plan;
  /// Transfers move host data without staging it, so that data needs no room on the device.
  bool is_transfer = false;

  /// False for a task that only orders others.
  bool has_work() const { return cpu || cuda; }
};

struct Call {
  Signature signature;
  std::vector<Argument> arguments;
  /// Set in place of a registered kernel.
  std::shared_ptr<const ErasedKernel> closure;
  std::shared_ptr<ResultStorage> result;
  std::vector<std::shared_ptr<EventState>> after;
  unsigned threads = 0;  ///< 0 leaves it to the scheduler.
  int priority = 0;
};

enum class Submission : std::uint8_t { wait_for_room, refuse_if_full, run_here_if_idle };

}  // namespace yoke::detail
