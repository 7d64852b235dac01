#pragma once

#include <functional>
#include <memory>
#include <span>

#include "jobs/pair_stream.hpp"
#include "jobs/query_block.hpp"
#include "jobs/task_window.hpp"

namespace yoke::align {

/// The indices of some targets of the database, longest first. They must stay valid until their tasks are consumed.
using Piece = std::span<const std::size_t>;

/// Cuts a scan into tasks, each of which scores some queries of a block against one piece of the database.
class ScanTasks {
 public:
  /// Takes what a task found for one query of the block: a candidate for each target of the piece that it meets.
  using Take = std::function<void(std::size_t query, std::span<const Candidate> candidates)>;

  /// The target side of some tasks.
  struct Columns {
    TargetArguments arguments;
    std::size_t count = 0;     ///< Of the ranges in `arguments`.
    std::size_t residues = 0;  ///< Of one frame of each.
    std::size_t longest = 0;
    std::size_t first_target = 0;
    /// How far below a query's best frame in one column its other frames are still needed.
    std::uint32_t margin = 0;
  };
  /// Takes one query's scores, which have a row for each of its frames.
  using TakeScores = std::function<void(std::size_t query, std::span<const std::int32_t> scores)>;

  ScanTasks(const JobContext& job, Pairing pairing);

  /// Returns the cells in all frames, given the residues in one.
  double cells(std::size_t query_residues, std::size_t target_residues) const {
    return static_cast<double>(query_residues * frames_.count()) * static_cast<double>(target_residues);
  }
  /// Returns the size of a task that suits the devices.
  double task_cells() const { return task_cells_; }
  std::size_t target_residues(std::size_t letters) const { return setup_.encoding.residues(letters, Side::target); }
  std::size_t length_of(std::size_t target) const { return target_residues(targets_.length(target)); }
  std::size_t residues_in(Piece piece) const;

  /// Removes the next piece from the front of `rest` and returns it. The queries are about `query_length` long.
  Piece next_piece(Piece& rest, std::size_t query_length) const;

  /// Submits the tasks that run `kernel` on some queries of the block and a piece.
  void submit(TaskWindow& window, const kernels::AlignKernel<std::int32_t>& kernel,
              const std::shared_ptr<QueryBlock>& block, IndexRange queries, Piece piece, const Take& take) const;
  /// Does the same for any parts of targets.
  void submit(TaskWindow& window, const kernels::AlignKernel<std::int32_t>& kernel,
              const std::shared_ptr<QueryBlock>& block, IndexRange queries, const Columns& columns,
              const TakeScores& take) const;
  /// Whether such pairs are so much faster in the lanes kernel that a task should collect enough to fill the lanes.
  bool lanes_are_faster(std::size_t query_length, std::size_t target_length) const;

 private:
  TargetArguments arguments_of(Piece piece, std::size_t query_letters) const;
  Candidate in_best_frames(std::size_t target, std::span<const std::int32_t> scores, std::size_t columns) const;

  const Setup& setup_;
  const Targets& targets_;
  Frames frames_;
  Pairing pairing_;
  double task_cells_;
};

}  // namespace yoke::align
