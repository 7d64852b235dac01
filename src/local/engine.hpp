#pragma once

// The interface between the code that all devices in this process share (queues, ordering, budgets and tenants) and the
// code for one kind of hardware.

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
class Preemption;
class Workers;

/// The cores that the scheduler assigns to tasks. On a GPU, each "core" stands for one CUDA stream.
struct CoreLayout {
  scheduler::Topology topology;
  /// The OS's number for each leaf of `topology`. It is empty if the workers aren't pinned.
  std::vector<unsigned> pinned_cores;
};

/// Owns a buffer's memory. It is destroyed while the dispatcher's lock is held.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Returns the memory, as an address range on the device.
  virtual std::span<std::byte> bytes() const = 0;
  /// Writes one piece of the initial contents. Pieces come in order, and tasks may use the buffer after the last one.
  virtual void fill(std::size_t offset, std::span<const std::byte> contents) = 0;
};

/// The threads and cores on which a task runs. The calling thread leads the team, and stands for the first core.
struct Assignment {
  Workers& workers;
  std::span<const unsigned> cores;  ///< Valid until the task first gives way.
  Preemption& preemption;
};

/// What an engine reports after it has run a task.
struct ExecutionResult {
  /// When the kernel itself ran, by the device's own clock. The rest of the task's time was spent on copies.
  struct KernelTime {
    detail::Clock::duration delay;  ///< From the start of the task to the start of the kernel.
    detail::Clock::duration length;
  };

  detail::FailurePtr failure;
  std::optional<KernelTime> kernel;
};

/// Allocates memory and runs tasks on one kind of hardware.
class Engine {
 public:
  explicit Engine(DeviceKind kind) : kind_(kind) {}
  virtual ~Engine() = default;

  DeviceKind kind() const { return kind_; }
  /// Returns whether the workers compute themselves. On a GPU they sleep while the GPU computes.
  bool is_host() const { return kind_ == DeviceKind::cpu; }
  virtual std::string model() const = 0;

  /// Allocates a buffer that the budget has granted. Throws `OutOfMemory` if the OS or the driver has no memory left.
  virtual std::unique_ptr<Storage> allocate(std::size_t bytes, detail::Block::Contents contents) = 0;

  /// Returns the kernel's plan for this hardware. Throws if the kernel can never run here on these operands.
  virtual Plan plan(const detail::ErasedKernel& kernel, std::span<detail::Operand> operands) const = 0;
  /// Runs the task to completion.
  virtual ExecutionResult execute(LocalTask& task, const Assignment& assignment) = 0;
  /// Reports that the task led by this core has been asked to stop. The caller holds the dispatcher's lock.
  virtual void interrupt(unsigned /*core*/) {}

  /// Returns why the hardware is lost and can run nothing more, or null if it is usable.
  detail::FailurePtr loss() const { return lost_.load(std::memory_order_acquire) ? loss_ : nullptr; }

 protected:
  /// Marks the hardware as lost. Only the first cause is kept.
  void mark_lost(detail::FailurePtr cause) {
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
