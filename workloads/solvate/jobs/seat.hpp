#pragma once

#include <atomic>
#include <span>

#include "jobs/chain.hpp"

namespace yoke::solvate {

/// Some moves of a chain, and what came of them.
struct Leg {
  std::size_t chain = 0;
  std::vector<kernels::Move> moves;
  std::vector<Sample> samples;
  Coordinates droplet;  ///< Before the moves, and then after them.
};

/// A chain's droplet on a device, where it stays from leg to leg.
class Seat {
 public:
  Seat(const Study& study, const Device& device, ResidentTables tables, const Coordinates& droplet);

  /// Blocks until the moves are made. Throws `Cancelled` soon after `stop` is set.
  void run(Leg& leg, const std::atomic<bool>& stop) const;

 private:
  void run_whole(Leg& leg, const std::atomic<bool>& stop) const;
  void run_split(Leg& leg, const std::atomic<bool>& stop) const;

  const Study& study_;
  Stream stream_;
  ResidentTables tables_;
  Buffer<double> positions_;
  Buffer<double> flight_;  ///< Only if the run is split.
};

}  // namespace yoke::solvate
