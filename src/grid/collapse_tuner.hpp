#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// Finds the fastest number of axes to collapse, for one loop on one device. The loop's own runs are the trials.
class CollapseTuner {
 public:
  /// Candidates are from 1 up. One thread alone, which is 0, joins them if the loop proves short.
  explicit CollapseTuner(const std::vector<unsigned>& candidates);

  unsigned choose();
  /// Any thread may call it.
  void report(unsigned choice, double seconds, Index points);

 private:
  struct Candidate {
    unsigned axes;
    unsigned runs = 0;
    double seconds_per_point = std::numeric_limits<double>::infinity();
  };

  std::mutex mutex_;
  std::vector<Candidate> candidates_;
};

/// The trials of all loops. Boxes of about the same extents share theirs, so there is a bound on their number.
class CollapseTuners {
 public:
  std::shared_ptr<CollapseTuner> of(const LoopHandlers& handlers, const LoopChunk& chunk, std::size_t axes,
                                     const Device& device);

 private:
  std::map<std::tuple<std::uintptr_t, const void*, Orders, Point4>, std::shared_ptr<CollapseTuner>> tuners_;
};

}  // namespace yoke::grid::detail
