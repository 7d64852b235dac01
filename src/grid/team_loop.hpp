#pragma once

#include "grid/part_task.hpp"
#include "yoke/team.hpp"

namespace yoke::grid::detail {

/// Runs one chunk of a loop on a team of CPU threads.
struct TeamLoop {
  /// Runs the chunk. The threads divide the axes before `collapse_end` as one range, unless the loop has dependences.
  ///
  /// Each thread needs scratch memory for one reduction record. Their records are merged into `record`.
  void run(std::size_t collapse_end, std::byte* record) const;
  /// Runs a box on the calling thread, in strips that fit the cache.
  void run_box(const Box4& box, std::byte* record) const;

  Team& team;
  const LoopProgram& program;
  LoopChunk chunk;
  const PartWork::Descriptors& descriptors;

 private:
  /// Runs a box that is one long row, in pieces of about a millisecond.
  void run_row(const Box4& box, std::byte* record) const;
  /// Calls the handler for each plane of a box. Between planes, the task can be cancelled or give way.
  void run_planes(const Box4& box, std::byte* record) const;
  void run_collapsed(std::size_t collapse_end) const;
  /// Runs a loop with dependences. The threads divide an independent axis if one is long enough, and otherwise take
  /// tiles along a wavefront.
  void run_ordered() const;
};

}  // namespace yoke::grid::detail
