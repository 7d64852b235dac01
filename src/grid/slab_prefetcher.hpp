#pragma once

// In a fused chain, one step is the first to touch a plane, and the others find it in the cache. So the memory would be
// idle during most steps, unless they all prefetch for the first.

#include "grid/chain_schedule.hpp"

namespace yoke::grid::detail {

/// A plane that a slab needs, and that no recent slab has touched.
struct ColdPlane {
  std::size_t slab;
  std::size_t array;  ///< Its position among the task's arrays.
  Index offset_bytes;
  Index bytes;
};

/// Lists the cold planes in the order of `slabs`. It leaves out arrays with small planes, which the hardware
/// prefetches.
std::vector<ColdPlane> find_cold_planes(std::span<const Slab> slabs, std::span<const ArgumentUse> arrays);

/// Fetches one thread's share of each cold plane at a steady rate, shortly before it is needed.
class alignas(64) SlabPrefetcher final : public Prefetcher {
 public:
  /// The thread takes piece `member` of `members` of each plane, and fetches `bytes_per_point` for each point it runs.
  SlabPrefetcher(std::span<const ColdPlane> planes, std::span<const ArrayDescriptor> arrays, unsigned member,
                 unsigned members, double bytes_per_point)
      : planes_(planes), arrays_(arrays), member_(member), members_(members), bytes_per_point_(bytes_per_point) {
    max_points = 64;
  }

  /// Gives up on the planes that this slab needs, since it is too late for them.
  void start_slab(std::size_t slab);
  void fetch(Index points, Index row_points) override;

 private:
  std::span<const ColdPlane> planes_;  ///< Those that are not complete.
  std::span<const ArrayDescriptor> arrays_;
  Index member_;
  Index members_;
  double bytes_per_point_;
  std::size_t slab_ = 0;
  Index fetched_bytes_ = 0;  ///< Of the first plane.
};

}  // namespace yoke::grid::detail
