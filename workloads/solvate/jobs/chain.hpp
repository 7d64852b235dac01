#pragma once

// The host's state of one Markov chain, and the planning of its moves.

#include <vector>

#include "jobs/series.hpp"
#include "jobs/system.hpp"

namespace yoke::solvate {

/// Counts how far a chain has come. Its next moves depend only on these counters, not on which earlier moves were
/// accepted, so the host can plan and submit several moves at once.
struct ChainCounters {
  /// Counts `move` as done.
  void advance(const kernels::Move& move);

  std::uint64_t moves = 0;
  std::int64_t samples = 0;
  std::int64_t sampled_steps = 0;
  std::int64_t environment = 0;
  // The steps in the current environment: those of the quench and the warm-up, and those of sampling.
  std::int64_t prepared_steps = 0;
  std::int64_t environment_steps = 0;
};

/// What a device returns for one move.
struct Sample {
  kernels::MoveResult move_result;
  Coordinates solute;
};

/// The samples of one rotor's dihedral angle in one chain.
struct RotorRecord {
  /// Returns the number of samples. It is less than the chain's if a checkpoint of version 1 did not have this rotor.
  std::int64_t samples() const { return static_cast<std::int64_t>(cosine.part(0, 1).count); }

  Series cosine;
  Series sine;
  std::int64_t samples_away = 0;  ///< The samples that are more than 60° from the conformer's angle.
};

/// The whole state of a Markov chain between two moves: its counters, coordinates and statistics.
struct Chain {
  enum Quantity : std::uint8_t { coulomb, lennard_jones, interaction, solute, potential, boltzmann, quantities };
  static constexpr std::size_t energy_bins = 512;
  static constexpr std::size_t rotor_bins = 64;

  explicit Chain(const System& system) : rotors(system.rotors.size()) {}

  /// Advances the counters past `move`, and adds `sample` to the statistics if it was a sampling move.
  void record(const System& system, const kernels::Move& move, const Sample& sample);
  void begin_next_environment();

  ChainCounters counters;
  Coordinates droplet;  ///< Until an environment's first move, this is the previous droplet, or empty.
  std::int64_t accepted_moves = 0;
  std::int64_t unstable_moves = 0;
  std::int64_t outside_moves = 0;
  std::array<Series, quantities> series;
  std::vector<RotorRecord> rotors;
  std::int64_t samples_away = 0;  ///< The samples in which any rotor is away from the conformer's angle.
};

/// Returns the number of steps of quench and warm-up with which each environment begins.
std::int64_t preparing_steps(const Settings& settings);
/// Returns the number of steps that the chain has yet to do in its current environment.
std::int64_t steps_left(const Settings& settings, const Goal& goal, const ChainCounters& counters);
/// Returns how many of a chain's first `samples` samples are frames.
std::int64_t frames_among(const Settings& settings, std::int64_t samples);

/// Plans the chain's next segment: a few moves that end at the next frame, or after a fraction of a second's work.
/// Returns no moves if the chain has completed its environment.
std::vector<kernels::Move> next_segment(const System& system, const Goal& goal, std::size_t chain,
                                        ChainCounters counters);

}  // namespace yoke::solvate
