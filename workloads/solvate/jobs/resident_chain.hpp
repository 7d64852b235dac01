#pragma once

#include <atomic>
#include <span>

#include "jobs/chain.hpp"

namespace yoke::solvate {

/// Some moves of a chain, and what came of them.
struct Segment {
  std::size_t chain = 0;
  std::vector<kernels::Move> moves;
  std::vector<Sample> samples;
  Coordinates droplet;  ///< Before the moves, and then after them.
};

/// A chain's droplet on a device, where it stays from leg to leg.
class ResidentChain {
 public:
  ResidentChain(const System& system, const Device& device, ResidentTables tables, const Coordinates& droplet);

  /// Blocks until the moves are made. Throws `Cancelled` soon after `stop` is set.
  void run(Segment& segment, const std::atomic<bool>& stop) const;

 private:
  void run_whole(Segment& segment, const std::atomic<bool>& stop) const;
  void run_split(Segment& segment, const std::atomic<bool>& stop) const;

  const System& system_;
  Stream stream_;
  ResidentTables tables_;
  Buffer<double> positions_;
  Buffer<double> trajectory_;  ///< Only if the run is split.
};

}  // namespace yoke::solvate
