#pragma once

// Cuts the steps of a `LoopChain` into slabs, and orders those so that data is used again while it is in the cache.

#include <span>
#include <vector>

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// A range of an array along its first axis. It may extend beyond the array.
struct PlaneRange {
  const ArrayStorage* array;
  Index begin;
  Index end;
};

/// A part of one step: the planes from `begin` to `end` along the first axis of its loop, or of the array that it
/// renews.
struct Slab {
  std::size_t step;
  Index begin;
  Index end;
  std::vector<PlaneRange> touched;  ///< What a loop's slab may read or write.
};

/// Returns all slabs, each after those that it depends on. The machine must have one part.
std::vector<Slab> schedule_slabs(std::span<const ChainStep> steps, std::size_t slab_bytes);

}  // namespace yoke::grid::detail
