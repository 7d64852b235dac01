#include "jobs/chain.hpp"

#include <cmath>

#include "kernels/plan.hpp"
#include "kernels/random.hpp"
#include "kernels/torsion_cell.hpp"

namespace yoke::solvate {
namespace {

using kernels::Move;
using kernels::MovePurpose;

constexpr std::int64_t quench_steps = 200;
/// New velocities cool the water but interrupt its rotation. Trajectories of 400 steps relax it sooner than those of 30
/// or 100.
constexpr std::int64_t held_trajectory_steps = 400;
constexpr std::int64_t warming_trajectory_steps = 100;
constexpr double default_time_step = 0.5;
/// The time step while the solute is held. It is stable for water, though too long for a good acceptance rate.
constexpr double held_time_step = 1;
constexpr std::size_t max_segment_moves = 20;
constexpr double max_segment_pairs = 1e9;

/// The solute is held still for the first four fifths of the warm-up, so that unequilibrated water cannot push it out
/// of its conformer.
std::int64_t held_steps(const Settings& settings) { return settings.waters == 0 ? 0 : settings.warm_up_steps * 4 / 5; }

/// Plans the next move of a quench that has done `done` steps.
///
/// A conformer that is not at a minimum may slide out of its cell, and a single move would then be rejected whole. So a
/// restrained chain is quenched in moves that double in length, of which the short ones relax the bonds and angles. In
/// water the last one holds the solute, so that the water relaxes in any case.
void plan_quench(const Settings& settings, std::int64_t done, Move& move) {
  constexpr std::int64_t shortest = 5;
  constexpr std::int64_t free_steps = 80;
  move.purpose = MovePurpose::quench;
  move.time_step = default_time_step;
  move.holds_solute = settings.waters > 0 && done >= free_steps ? 1 : 0;
  const bool is_last = settings.unrestrained || done >= free_steps;
  move.steps = static_cast<std::uint32_t>(is_last ? quench_steps - done : std::max(done, shortest));
}

/// Plans a chain's next move. Each environment begins with a quench, goes on with the warm-up, and is then sampled.
Move next_move(const System& system, const Goal& goal, std::size_t chain, const ChainCounters& counters) {
  const Settings& settings = system.settings;
  Move move{.seed = settings.seed,
            .number = counters.moves,
            .chain = static_cast<std::uint32_t>(chain),
            .time_step = settings.time_step,
            .thermal_energy = system.thermal_energy(),
            .cell = system.cell_of(chain)};
  // The length is random. A fixed length could resonate with a vibration, whose energy would then never change.
  const auto draw_steps = [&](std::int64_t mean, std::int64_t max_steps) {
    const std::int64_t spread = mean / 2;
    const double drawn = kernels::uniforms(move, kernels::for_length)[0] * static_cast<double>(2 * spread + 1);
    move.steps = static_cast<std::uint32_t>(std::min(mean - spread + static_cast<std::int64_t>(drawn), max_steps));
  };
  const std::int64_t held_left = quench_steps + held_steps(settings) - counters.prepared_steps;
  const std::int64_t warming_left = preparing_steps(settings) - counters.prepared_steps;
  if (counters.prepared_steps < quench_steps) {
    plan_quench(settings, counters.prepared_steps, move);
  } else if (warming_left > 0) {
    move.purpose = MovePurpose::warm_up;
    move.holds_solute = held_left > 0 ? 1 : 0;
    move.time_step = held_left > 0 ? held_time_step : std::min(settings.time_step, default_time_step);
    draw_steps(held_left > 0 ? held_trajectory_steps : warming_trajectory_steps,
               held_left > 0 ? held_left : warming_left);
  } else {
    draw_steps(settings.trajectory_steps, steps_left(settings, goal, counters));
  }
  return move;
}

}  // namespace

void ChainCounters::advance(const Move& move) {
  ++moves;
  if (move.purpose != MovePurpose::sample) {
    prepared_steps += move.steps;
    return;
  }
  ++samples;
  sampled_steps += move.steps;
  environment_steps += move.steps;
}

void Chain::record(const System& system, const Move& move, const Sample& sample) {
  counters.advance(move);
  if (move.purpose != MovePurpose::sample) return;

  const Energy& energy = sample.move_result.energy;
  const double rise = sample.move_result.energy_change / move.thermal_energy;
  const bool is_unstable = !std::isfinite(rise) || rise > 1000;
  const bool is_outside = !is_unstable && sample.move_result.is_outside != 0;
  accepted_moves += sample.move_result.is_accepted != 0 ? 1 : 0;
  unstable_moves += is_unstable ? 1 : 0;
  outside_moves += is_outside ? 1 : 0;
  // Moves within a cell are reversible, so their factors average 1. Those that leave it count as 1 to keep that mean.
  const double factor = is_outside ? 1 : std::exp(std::min(-rise, 100.0));
  const std::array<double, quantities> values{energy[Term::solute_water_coulomb],
                                              energy[Term::solute_water_lj],
                                              energy[Term::solute_water_coulomb] + energy[Term::solute_water_lj],
                                              energy.solute(),
                                              energy.total(),
                                              is_unstable ? 0 : factor};
  for (std::size_t quantity = 0; quantity < quantities; ++quantity) series[quantity].add(values[quantity], energy_bins);

  bool is_any_away = false;
  for (std::size_t index = 0; index < rotors.size(); ++index) {
    const Rotor& rotor = system.rotors[index];
    const double angle = rotor.angle_in(sample.solute);
    rotors[index].cosine.add(std::cos(rotor.symmetry * angle), rotor_bins);
    rotors[index].sine.add(std::sin(rotor.symmetry * angle), rotor_bins);
    const double turned = angle - system.conformer_of(move.chain).rotor_angles[index];
    const bool is_away =
        std::fabs(std::remainder(turned, 360 * degree / rotor.symmetry)) > kernels::TorsionCell::half_width;
    rotors[index].samples_away += is_away ? 1 : 0;
    is_any_away = is_any_away || is_away;
  }
  samples_away += is_any_away ? 1 : 0;
}

void Chain::begin_next_environment() {
  ++counters.environment;
  counters.prepared_steps = counters.environment_steps = 0;
}

std::int64_t preparing_steps(const Settings& settings) { return quench_steps + settings.warm_up_steps; }

std::int64_t steps_left(const Settings& settings, const Goal& goal, const ChainCounters& counters) {
  const std::int64_t to_sample =
      goal.steps ? *goal.steps - counters.sampled_steps : goal.environment_steps - counters.environment_steps;
  return to_sample > 0 ? to_sample + preparing_steps(settings) - counters.prepared_steps : 0;
}

std::int64_t frames_among(const Settings& settings, std::int64_t samples) {
  return settings.frame_every == 0 ? 0 : (samples + settings.frame_every - 1) / settings.frame_every;
}

std::vector<Move> next_segment(const System& system, const Goal& goal, std::size_t chain, ChainCounters counters) {
  const std::int64_t frames = frames_among(system.settings, counters.samples);
  std::vector<Move> moves;
  double pairs = 0;
  while (steps_left(system.settings, goal, counters) > 0 && moves.size() < max_segment_moves &&
         pairs < max_segment_pairs && frames_among(system.settings, counters.samples) == frames) {
    moves.push_back(next_move(system, goal, chain, counters));
    counters.advance(moves.back());
    pairs += moves.back().steps * kernels::pairs_in(system.tables.shape);
  }
  return moves;
}

}  // namespace yoke::solvate
