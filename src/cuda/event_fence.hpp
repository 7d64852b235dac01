#pragma once

#include <mutex>

#include "core/dependencies.hpp"
#include "cuda/staged_stream.hpp"

namespace yoke::cuda {

/// The end of a running task's work. It refers to an event of the task's slot, and does nothing once the task has let
/// go.
class EventFence final : public detail::Fence {
 public:
  explicit EventFence(const CudaEvent& recorded) : event_(&recorded) {}

  /// Makes later work on `stream`, which may belong to another GPU, wait for the fence.
  void hold_up(cudaStream_t stream) {
    const std::scoped_lock guard(mutex_);
    if (event_) event_->hold_up(stream);
  }
  /// Call this once the task's work has completed, before its slot is used again.
  void let_go() {
    const std::scoped_lock guard(mutex_);
    event_ = nullptr;
  }

 private:
  std::mutex mutex_;
  const CudaEvent* event_;
};

}  // namespace yoke::cuda
