#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/program.hpp"

namespace yoke::phylo {

/// Rewrites an engine's steps so that cherries are recomputed where they are used, instead of being stored.
///
/// A cherry is an inner node that joins two tips, and a third of a tree's inner nodes are cherries. With four states,
/// recomputing one is faster than loading it from main memory. So this class holds back the step that computes a
/// cherry, and inserts it before each step that reads the result.
///
/// That step needs its matrices as they were when the caller issued it, though the caller may have overwritten them
/// since. So the caller's matrix numbers are mapped to reference-counted slots on the devices.
class LazyCherries {
 public:
  using Steps = std::vector<kernels::Step>;

  explicit LazyCherries(const kernels::ProgramShape& shape);

  /// Returns the shape to allocate. It has extra matrix slots and temporary buffers if the problem gains from
  /// recomputing cherries; otherwise it is the caller's shape, and no step is held back.
  const kernels::ProgramShape& device_shape() const { return shape_; }

  /// Returns the slot that holds a matrix.
  std::uint32_t slot_of(std::uint32_t matrix) const { return slots_[matrix]; }
  /// Moves a matrix that is about to be overwritten to a slot that no cherry needs, and returns that slot.
  std::uint32_t assign_slot(std::uint32_t matrix);

  /// Appends to `steps` the device steps that have the effect of `step`. For a cherry, it appends none.
  void translate(kernels::Step step, Steps& steps);
  /// If `node` is a cherry that was held back, appends the step that writes its partials to its buffer.
  void store(std::uint32_t node, Steps& steps);
  void store_all(Steps& steps);
  /// Drops the step that was held back for `node`, if any. Call it when the node's buffer is overwritten.
  void forget(std::uint32_t node);

 private:
  void release(std::uint32_t slot);

  kernels::ProgramShape shape_;
  /// The slot of each of the caller's matrices.
  std::vector<std::uint32_t> slots_;
  /// For each slot: 1 if it holds one of the caller's current matrices, plus 1 for each use by a cherry.
  std::vector<std::uint32_t> use_counts_;
  std::vector<std::uint32_t> free_slots_;
  /// For each node, the step that was held back, if any.
  std::vector<std::optional<kernels::Step>> unstored_;
  std::size_t unstored_count_ = 0;
};

}  // namespace yoke::phylo
