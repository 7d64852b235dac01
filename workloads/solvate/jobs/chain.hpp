#pragma once

#include <vector>

#include "jobs/series.hpp"
#include "jobs/system.hpp"

namespace yoke::solvate {

/// How far a chain has come. Its next moves follow from this alone, whatever became of the earlier ones.
struct ChainCounters {
  void advance(const kernels::Move& move);

  std::uint64_t moves = 0;
  std::int64_t samples = 0;
  std::int64_t sampled_steps = 0;
  std::int64_t environment = 0;
  // In this environment.
  std::int64_t prepared_steps = 0;
  std::int64_t environment_steps = 0;
};

/// What the host learns of a move.
struct Sample {
  kernels::MoveResult move_result;
  Coordinates solute;
};

struct RotorRecord {
  Series cosine;
  Series sine;
  std::int64_t samples_away = 0;
};

/// All that there is to a chain between two moves.
struct Chain {
  enum Quantity : std::uint8_t { coulomb, lennard_jones, interaction, solute, potential, boltzmann, quantities };
  static constexpr std::size_t energy_bins = 512;
  static constexpr std::size_t rotor_bins = 64;

  explicit Chain(const System& system) : rotors(system.rotors.size()) {}

  void record(const System& system, const kernels::Move& move, const Sample& sample);
  void begin_next_environment();

  ChainCounters counters;
  Coordinates droplet;  ///< Of the environment before, or empty, until this one has had a move.
  std::int64_t accepted_moves = 0;
  std::int64_t unstable_moves = 0;
  std::array<Series, quantities> series;
  std::vector<RotorRecord> rotors;
  std::int64_t samples_away = 0;  ///< With any rotor.
};

/// To minimise and to warm up, in each environment.
std::int64_t preparing_steps(const Settings& settings);
/// Those that the chain lacks in its present environment.
std::int64_t steps_left(const Settings& settings, const Goal& goal, const ChainCounters& counters);
std::int64_t frames_among(const Settings& settings, std::int64_t samples);

/// The next few moves: up to a frame, or a fraction of a second's work. None if the environment is done.
std::vector<kernels::Move> next_segment(const System& system, const Goal& goal, std::size_t chain, ChainCounters counters);

}  // namespace yoke::solvate
