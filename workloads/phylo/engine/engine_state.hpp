#pragma once

#include "engine/deferred_partials.hpp"
#include "engine/store.hpp"
#include "yoke/phylo/engine.hpp"

namespace yoke::phylo {

/// The engine's device memory, and the program of calls that have not been sent yet.
class [[gnu::visibility("hidden")]] Engine::State {
 public:
  /// Without devices, it computes on the calling thread.
  State(const Pool* devices, const Sizes& given);

  // These five check an index from the caller, and return it in the form that a step uses.

  Index inner(Index node) const { return check_within("buffer of partials", node, sizes.tips, sizes.partials); }
  Index matrix(Index index) const { return check_within("matrix", index, 0, sizes.matrices); }
  Index scale(std::optional<Index> index) const {
    return index ? check_within("scale buffer", *index, 0, sizes.scales) : kernels::none;
  }
  Index node(Index index) const { return check_within("node", index, 0, sizes.tips + sizes.partials); }
  kernels::Branch branch(Branch given) const { return {node(given.node), matrix(given.matrix)}; }
  kernels::Step step_for(const Operation& operation, kernels::Action action) const;
  /// Returns a step with the two sides of an edge as its branches. It may send the queued calls.
  kernels::Step step_across(const Edge& edge, kernels::Action action);

  static Index check_within(const char* what, Index index, std::size_t first, std::size_t count) {
    if (index - first >= count) refuse_index(what, index, first, count);
    return index;
  }

  /// Returns the engine's own buffer of partials, for an intermediate result.
  Index spare_node() const { return shape.tips + shape.partials - 1; }
  /// Returns the engine's own identity matrix. The first call sends the queued calls.
  Index identity_matrix();
  void write_matrix(Index matrix, std::span<const double> values, double missing);

  /// Queues a step that refers to none of the program's numbers, and adds to no sum.
  void add(const kernels::Step& step) {
    constexpr std::size_t max_steps = 1 << 18;
    if (builder.steps.size() >= max_steps) flushed();
    deferred.translate(step, builder.steps);
  }

  /// Returns whether the current program can also compute this matrix. A task computes all its matrices in parallel
  /// before its first step, so the program must have no steps yet, and must not compute the same matrix already.
  bool can_add_matrix(Index matrix) const {
    return builder.steps.empty() && last_task_of_matrix_[matrix] != task_number_;
  }
  void add(const kernels::MatrixStep& step) {
    last_task_of_matrix_[step.destination] = task_number_;
    builder.matrix_steps.push_back(step);
  }

  /// Submits the queued calls and returns the store, so that what the caller does with it is ordered after those.
  Store& flushed();
  /// Runs the queued calls, and sets `sums` to their sums.
  void run(std::span<double> sums);
  /// Returns a double for each pattern from `offset` in the tiles' state.
  std::vector<double> site_values(std::size_t offset);

  const Sizes sizes;
  /// The caller's buffers, and the engine's own after them.
  const kernels::ProgramShape shape;
  DeferredPartials deferred;
  unsigned max_threads = kernels::none;
  bool has_scaled = false;
  ProgramBuilder builder;

 private:
  [[noreturn]] static void refuse_index(const char* what, Index index, std::size_t first, std::size_t count);

  std::unique_ptr<Store> store_;
  bool has_identity_ = false;
  std::uint64_t task_number_ = 1;
  /// For each matrix slot, the number of the last task that computed it.
  std::vector<std::uint64_t> last_task_of_matrix_;
};

}  // namespace yoke::phylo
