#pragma once

#include <cstdint>
#include <vector>

#include "kernels/program.hpp"

namespace yoke::phylo {

/// Rewrites an engine's steps so that partials are written to main memory only when that saves time.
///
/// With four states, computing a node's partials is several times as fast as storing them. And most are read only once,
/// because an MCMC chain rejects most of its proposals. So this class holds back each step of pruning, and inserts it
/// before the steps that read its result, with a temporary buffer that stays in the cache. A result is stored when it
/// is needed more than once, unless it is cheap to compute again, as near the tips.
///
/// A step that is held back needs its inputs as they were when the caller issued it, though the caller may have
/// overwritten them since. So the caller's buffers and matrices refer to reference-counted values and slots.
class DeferredPartials {
 public:
  using Steps = std::vector<kernels::Step>;

  /// No step may read the last scale buffer, so that steps which write it can be held back too.
  explicit DeferredPartials(const kernels::ProgramShape& shape);

  /// Returns the shape to allocate. It has more buffers than the caller's if the problem gains from holding steps back.
  const kernels::ProgramShape& device_shape() const { return shape_; }

  /// Returns the slot that holds a matrix.
  std::uint32_t slot_of(std::uint32_t matrix) const { return is_active() ? matrix_slots_[matrix] : matrix; }
  /// Moves a matrix that is about to be overwritten to a slot that no step needs, and returns that slot.
  std::uint32_t assign_slot(std::uint32_t matrix) { return is_active() ? move_matrix(matrix) : matrix; }

  /// Appends to `steps` the device steps that have the effect of `step`, if it is not held back.
  void translate(const kernels::Step& step, Steps& steps) {
    is_active() ? rewrite(step, steps) : steps.push_back(step);
  }
  /// Orders steps by when the partials of their first branch were issued, so that those are still in the cache for the
  /// partials that depend on them.
  void sort_by_age(Steps& steps);
  /// Returns the device's node with the partials of `node`, after appending the steps that store them there.
  std::uint32_t store(std::uint32_t node, Steps& steps);
  void store_all(Steps& steps);
  /// Returns the device's node to which the caller is to write new partials for `node`.
  std::uint32_t overwrite(std::uint32_t node, Steps& steps);

 private:
  /// The contents of a buffer of partials. Steps refer to one as a node, whose number follows those of the tips.
  struct Value {
    kernels::Step step;  ///< The step that computes it.
    /// The device's node that holds it. Until it is stored, it keeps the inputs of its step.
    std::uint32_t stored = kernels::none;
    std::uint32_t references = 1;
    // Upper bounds on the length of a chain of steps that computes it, and on the temporary buffers that they need.
    std::uint32_t depth = 0;
    std::uint32_t temporaries = 0;
    /// The time that the last evaluation took, in steps. It is 0 before the first.
    std::uint32_t cost = 0;
    std::uint64_t serial_number = 0;
  };

  bool is_active() const { return shape_.temporary_partials > 0; }
  bool is_inner(std::uint32_t node) const { return node >= shape_.tips && node != kernels::none; }
  Value& value(std::uint32_t node) { return values_[node - shape_.tips]; }
  /// Returns a value if it is not stored, and otherwise an empty one.
  const Value& unstored(std::uint32_t node);

  std::uint32_t move_matrix(std::uint32_t matrix);
  void rewrite(kernels::Step step, Steps& steps);
  void hold_back(kernels::Step step, Steps& steps);
  /// Returns the device's node with a value, after appending the steps that compute it.
  std::uint32_t evaluate(std::uint32_t node, bool must_store, Steps& steps);
  /// Evaluates both branches of `step`, and makes it refer to the results. It keeps their temporary buffers in use.
  void evaluate_inputs(kernels::Step& step, Steps& steps);
  std::uint32_t take_temporary();
  void free_temporaries(const kernels::Step& step);
  /// Makes one of the caller's nodes refer to a new value.
  void bind(std::uint32_t node, const Value& contents);
  void release(std::uint32_t node);
  void release_inputs(const kernels::Step& step);

  kernels::ProgramShape shape_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> free_values_;
  std::vector<std::uint32_t> free_buffers_;
  std::vector<std::uint32_t> values_of_nodes_;
  std::size_t unstored_count_ = 0;
  std::uint64_t values_made_ = 0;
  std::uint32_t temporaries_in_use_ = 0;  ///< A bit for each.

  std::vector<std::uint32_t> matrix_slots_;
  std::vector<std::uint32_t> matrix_references_;
  std::vector<std::uint32_t> free_matrix_slots_;
  /// For each scale buffer, the number of steps that are held back and read it.
  std::vector<std::uint32_t> scale_readers_;
};

}  // namespace yoke::phylo
