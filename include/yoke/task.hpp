#pragma once

#include <utility>

#include "yoke/detail/erased.hpp"
#include "yoke/event.hpp"

namespace yoke {

/// A kernel with its arguments and options, ready to submit. `R` is the type of its result, or `void`.
///
/// Copies share their host data, so one task can be submitted many times.
template <class R>
class [[nodiscard]] Task {
 public:
  explicit Task(detail::Call&& call) : call_(std::move(call)) {}

  /// Runs the task on exactly `count` threads, which start together. By default the scheduler chooses the number.
  Task threads(unsigned count) && {
    call_.threads = count;
    return std::move(*this);
  }

  /// Sets the priority. A task starts before waiting tasks of lower priority. The default is 0.
  Task priority(int level) && {
    call_.priority = level;
    return std::move(*this);
  }

  /// Makes the task wait for `event`, which may belong to any stream or device. If that event fails, so does the task.
  Task after(const Event& event) && {
    call_.after.push_back(event.erased());
    return std::move(*this);
  }

  /// Lets a GPU in this process enqueue the task while the tasks that it depends on are still running, if those have
  /// this option too. CUDA events then keep the order, so the GPU need not wait for the host between them. The task
  /// holds one of the device's streams meanwhile. If such a dependency fails late, the task fails too, though it may
  /// have run.
  Task enqueue_early() && {
    call_.enqueues_early = true;
    return std::move(*this);
  }

  /// Tells a `Pool` how much work the task is, in any unit that all its tasks share. By default the pool asks the
  /// kernel's plan, if this process has it. The second form is for a kernel whose algorithm differs on a GPU.
  Task estimate(double work) && { return std::move(*this).estimate(work, work); }
  Task estimate(double work_on_cpu, double work_on_gpu) && {
    call_.work_on_cpu = work_on_cpu;
    call_.work_on_gpu = work_on_gpu;
    return std::move(*this);
  }

  detail::Call&& erased() && { return std::move(call_); }

 private:
  detail::Call call_;
};

}  // namespace yoke
