#pragma once

// What differs between the kinds of device in this process. Queues, order, budgets and tenants are common to them.

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/block.hpp"
#include "core/failure.hpp"
#include "core/waiting.hpp"
#include "scheduler/placement.hpp"
#include "yoke/device.hpp"

namespace yoke::local {

struct LocalTask;
class Workers;

/// What the scheduler hands out as cores. On a GPU, each stands for a CUDA stream.
struct Layout {
  scheduler::Topology topology;
  /// The system's number of each leaf of `topology`; empty if the workers aren't pinned.
  std::vector<unsigned> pinned_cores;
};

/// A buffer's memory. It goes under the dispatcher's lock.
class Storage {
 public:
  virtual ~Storage() = default;

  /// In the device's address space.
  virtual std::span<std::byte> bytes() const = 0;
  /// Gives it its first contents, in pieces from the first byte to the last. Tasks may use it after that.
  virtual void fill(std::size_t offset, std::span<const std::byte> contents) = 0;
};

struct Execution {
  /// The kernel's part of the task's time, by the device's own clock. The rest went on copies.
  struct KernelTime {
    detail::Clock::duration delay;
    detail::Clock::duration length;
  };

  detail::FailurePtr failure;
  std::optional<KernelTime> kernel;
};

class Engine {
 public:
  explicit Engine(DeviceKind kind) : kind_(kind) {}
  virtual ~Engine() = default;

  DeviceKind kind() const { return kind_; }
  /// Whether workers do the computing, rather than sleep while something else does.
  bool is_host() const { return kind_ == DeviceKind::cpu; }
  virtual std::string model() const = 0;

  /// Called once the budget has room. Throws `OutOfMemory` if the system has none.
  virtual std::unique_ptr<Storage> allocate(std::size_t bytes, detail::Block::Contents contents) = 0;

  /// Throws if the kernel can never run here on these operands.
  virtual Plan plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const = 0;
  /// Runs the task to its end, on the thread of the first of its `cores`.
  virtual Execution execute(LocalTask& task, Workers& workers, std::span<const unsigned> cores) = 0;
  /// Tells that the task which this core leads has been asked to stop. Called under the dispatcher's lock.
  virtual void interrupt(unsigned /*core*/) {}

  /// Why it can run nothing more, or null.
  detail::FailurePtr loss() const { return lost_.load(std::memory_order_acquire) ? loss_ : nullptr; }

 protected:
  /// The first cause stays.
  void lose(detail::FailurePtr cause) {
    const std::scoped_lock guard(loss_lock_);
    if (lost_) return;
    loss_ = std::move(cause);
    lost_ = true;
  }

 private:
  DeviceKind kind_;
  std::atomic<bool> lost_{false};
  detail::SpinLock loss_lock_;
  detail::FailurePtr loss_;
};

}  // namespace yoke::local
