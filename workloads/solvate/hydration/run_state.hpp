#pragma once

// All that a hydration run has produced so far, which is what a checkpoint holds.

#include "hydration/protocol.hpp"

namespace yoke::solvate {

/// A sample that lies in its chain's cell.
struct StateEnergies {
  std::array<float, kernels::state_count> energies;  ///< The energy of the solute with the water in each state, in kT.
  float volume;
};

/// One simulation: one state, one conformer and one replica.
struct BoxChain {
  std::int64_t segments = 0;
  std::int64_t unstable_segments = 0;  ///< The segments that blew up, and were run again with other random numbers.
  std::vector<double> state;           ///< A `BoxState`, or empty before the first segment.
  std::vector<StateEnergies> samples;
};

/// A run goes in rounds. After each, the errors decide how long the chains will be after the next. So the results do
/// not depend on the order in which segments complete.
struct Round {
  bool operator==(const Round&) const = default;

  std::vector<std::int64_t> segments;  ///< For each cell, the length of its chains.
  std::int64_t vacuum_runs = 0;
};

struct HydrationState {
  explicit HydrationState(const HydrationSystem& system)
      : round{std::vector(system.cell_count(), first_round_segments), system.cell_count() > 1 ? 8 : 0},
        chains(system.chain_count()) {}

  Round round;
  std::vector<BoxChain> chains;
  std::vector<std::vector<double>> vacuum_shares;  ///< The result of each run in vacuum.
  double seconds = 0;
  std::optional<double> latest_water_energy;  ///< A checkpoint leaves it out.
};

/// Returns the time that all chains have simulated once each of a cell has that many segments.
template <class Number>
double nanoseconds_in(const HydrationSystem& system, const std::vector<Number>& segments) {
  double sum = 0;
  for (const Number count : segments) sum += static_cast<double>(count);
  return sum * static_cast<double>(system.chains_per_cell()) * segment_nanoseconds;
}

}  // namespace yoke::solvate
