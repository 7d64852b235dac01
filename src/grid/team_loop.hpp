#pragma once

#include "grid/part_task.hpp"
#include "yoke/team.hpp"

namespace yoke::grid::detail {

/// One device's piece of a loop, on cores.
struct TeamLoop {
  /// The team divides the axes before `collapse_end` as one; with dependences it pipelines instead. Each member needs
  /// scratch memory for a record, and theirs are merged into `record`.
  void run(Team& team, std::size_t collapse_end, std::byte* record) const;

  const LoopProgram& program;
  LoopChunk chunk;
  const PartWork::Descriptors& descriptors;

 private:
  void run_box(const Box4& box, std::byte* record) const;
  void run_planes(const Box4& box, std::byte* record) const;
  void run_collapsed(Team& team, std::size_t collapse_end) const;
  void run_ordered(Team& team) const;
};

}  // namespace yoke::grid::detail
