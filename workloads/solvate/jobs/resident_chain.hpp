#pragma once

#include <span>

#include "jobs/chain.hpp"
#include "yoke/pipeline.hpp"

namespace yoke::solvate {

/// A few consecutive moves of one chain, with their results once they have run. It is the unit of scheduling.
struct Segment {
  std::size_t chain = 0;
  std::vector<kernels::Move> moves;
  std::vector<Sample> samples;
  Coordinates droplet;  ///< The coordinates before the moves, which running the segment replaces by those after.
};

/// Keeps a chain's droplet on a device from one segment to the next, and runs the segments there.
class ResidentChain {
 public:
  ResidentChain(const System& system, const Device& device, ResidentTables tables, const Coordinates& droplet);

  /// Runs the segment's moves, and blocks until they complete. Throws `Cancelled` soon after a stop is requested.
  void run(Segment& segment, const Control& control) const;

 private:
  void run_whole(Segment& segment, const Control& control) const;
  void run_split(Segment& segment, const Control& control) const;

  const System& system_;
  Stream stream_;
  ResidentTables tables_;
  Buffer<double> positions_;
  Buffer<double> trajectory_;  ///< A `TrajectoryState`, which only a split run allocates.
};

}  // namespace yoke::solvate
