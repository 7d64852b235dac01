#pragma once

#include "jobs/partition.hpp"
#include "jobs/slabs.hpp"

namespace yoke::heat {

/// Advances the slabs in time with one of the `Strategy`s. It works in rounds: some steps, and then a halo exchange.
class TimeStepper {
 public:
  TimeStepper(const Slabs& slabs, const Partition& partition, const ZAxis& z_axis, Strategy strategy)
      : slabs_(slabs), partition_(partition), z_axis_(z_axis), strategy_(strategy) {}

  void advance(std::int64_t steps);

  /// Returns the number of steps since the slabs were loaded.
  std::int64_t steps_done() const { return steps_done_; }
  /// Returns which of the two buffers holds the current temperature.
  std::size_t buffer() const { return steps_done_ % 2; }

 private:
  /// The steps that are submitted together, and whether a halo exchange follows them.
  struct Round {
    std::int64_t steps;
    bool exchanges;
  };

  Round next_round(std::int64_t max_steps) const;
  /// Returns the planes that the slab computes in each step of the round. With exact halos the range shrinks by one
  /// plane on each side in every step, and ends as the slab's own planes.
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
