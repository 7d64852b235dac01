#pragma once

#include "jobs/partition.hpp"
#include "jobs/slabs.hpp"

namespace yoke::heat {

/// Takes slabs through their steps, in rounds that end where halos are exchanged.
class TimeStepper {
 public:
  TimeStepper(const Slabs& slabs, const Partition& partition, const ZAxis& z_axis, Strategy strategy)
      : slabs_(slabs), partition_(partition), z_axis_(z_axis), strategy_(strategy) {}

  void advance(std::int64_t steps);

  /// Since the slabs were loaded.
  std::int64_t steps_done() const { return steps_done_; }
  std::size_t buffer() const { return steps_done_ % 2; }

 private:
  struct Round {
    std::int64_t steps;
    bool exchanges;
  };

  Round next_round(std::int64_t max_steps) const;
  /// The planes of each step that a slab needs for its own at the end.
  std::vector<kernels::Planes> steps_of(const Slab& slab, const Round& round) const;
  void run_and_wait(std::size_t slab, const Round& round) const;
  void start_edges_first(std::size_t slab, const Round& round) const;
  void finish(const Round& round);

  void run_async(std::int64_t end);
  void run_with_barrier(std::int64_t end);
  void run_fork_join(std::int64_t end);

  const Slabs& slabs_;
  const Partition& partition_;
  ZAxis z_axis_;
  Strategy strategy_;
  std::int64_t steps_done_ = 0;
};

}  // namespace yoke::heat
