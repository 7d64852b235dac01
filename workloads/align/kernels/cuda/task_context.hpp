#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/arena.hpp"
#include "kernels/cuda/descriptors.hpp"

namespace yoke::align::kernels::gpu {

/// The host-side state of one alignment task on a GPU: its stream, its scratch memory and its kernels' parameters.
class TaskContext {
 public:
  /// The scratch memory that this class itself takes.
  static constexpr std::size_t own_bytes = Arena::footprint(sizeof(ScoreTable)) + Arena::footprint(sizeof(TaskStatus));

  TaskContext(cuda::Context& cuda_context, const Rules& task_rules);

  /// Returns the rest of the scratch memory. The stream runs launches in order, so each batch may reuse all of it.
  Arena arena() const { return arena_; }

  /// Copies `items` to GPU memory from `arena`, and returns the copy.
  template <class T>
  std::span<T> upload(std::span<const T> items, Arena& arena) const {
    const std::span<T> uploaded(arena.take<T>(items.size()), items.size());
    context.write(items, uploaded.data());
    return uploaded;
  }

  /// Resets the work counter for the next launch, and returns the parameters to pass to it.
  const KernelParams& prepare_launch() const;
  const KernelParams& params() const { return params_; }

  /// Blocks until the kernels launched so far complete. Throws if the task is cancelled or a residue code was invalid.
  TaskStatus await() const;

  cuda::Context& context;
  const Rules& rules;

 private:
  Arena arena_;
  KernelParams params_;
};

/// Collects work items into as few batches as the scratch memory allows, and calls `run` on each batch.
template <class Item>
class LaunchBatcher {
 public:
  /// The most that rounding a batch's few arrays up to cache lines can add.
  static constexpr std::size_t overhead_bytes = 512;
  static constexpr std::size_t max_items = 1 << 16;

  LaunchBatcher(std::size_t capacity_bytes, std::function<void(std::span<Item>)> run)
      : capacity_bytes_(capacity_bytes), run_(std::move(run)) {}

  bool could_hold(std::size_t bytes) const { return bytes + overhead_bytes <= capacity_bytes_; }

  void add(const Item& item, std::size_t bytes) {
    if (items_.size() == max_items || !could_hold(used_bytes_ + bytes)) flush();
    items_.push_back(item);
    used_bytes_ += bytes;
  }

  void flush() {
    if (!items_.empty()) run_(items_);
    items_.clear();
    used_bytes_ = 0;
  }

 private:
  std::size_t capacity_bytes_;
  std::function<void(std::span<Item>)> run_;
  std::vector<Item> items_;
  std::size_t used_bytes_ = 0;
};

/// The scratch memory of a task: the minimum that it needs, and the most that it can make use of.
struct ScratchNeed {
  void add(std::size_t minimum, std::size_t wanted, double times = 1) {
    min_bytes = std::max(min_bytes, minimum);
    wanted_bytes += times * static_cast<double>(wanted);
  }

  /// Returns the size to reserve: what is wanted, capped at `goal_bytes`, but never below the minimum.
  std::size_t within(std::size_t goal_bytes) const {
    const auto granted = static_cast<std::size_t>(std::min(wanted_bytes, static_cast<double>(goal_bytes)));
    return Arena::footprint(std::max(min_bytes, granted)) + LaunchBatcher<Pair>::overhead_bytes;
  }

  std::size_t min_bytes = 0;
  double wanted_bytes = 0;
};

}  // namespace yoke::align::kernels::gpu
