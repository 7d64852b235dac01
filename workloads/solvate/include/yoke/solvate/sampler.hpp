#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "yoke/export.h"
#include "yoke/pool.hpp"
#include "yoke/sink.hpp"
#include "yoke/solvate/energy.hpp"
#include "yoke/solvate/report.hpp"

namespace yoke::solvate {

inline constexpr std::size_t max_chains = 4096;

/// The settings that determine the samples.
///
/// With the same settings, devices of one kind and instruction set give bit-identical results.
struct Settings {
  std::size_t waters = 302;  ///< The number of waters in each droplet; 0 samples in vacuum.
  /// The total number of chains, which are assigned to the conformers in turn. 0 gives four to each conformer.
  std::size_t chains = 0;
  std::uint64_t seed = 1;
  double kelvin = 300;
  double time_step = 0.5;  ///< In fs.
  /// The mean length of a trajectory. Each one's length is drawn uniformly from 0.5 to 1.5 times this.
  std::int64_t trajectory_steps = 100;
  /// The steps of equilibration in each new droplet, before sampling. They run without the Metropolis test.
  std::int64_t warm_up_steps = 10'000;
  /// The number of samples from one frame to the next. A chain's first sample is a frame. 0 gives no frames.
  std::int64_t frame_every = 20;
  Precision precision = Precision::single;  ///< The precision of the pairs with water, as in `EnergyOptions`.
  /// Splits each step between host and device: the host moves the solute and computes its internal forces, and the
  /// device does the water. Each step is then a task. By default a whole trajectory is one task.
  bool split = false;
  /// Lets the chains leave their conformers. By default, if there are several conformers, a move is rejected unless it
  /// ends in its conformer's cell of torsion space. There every rotor is within 60° of the conformer's angle, and no
  /// other conformer is nearer.
  bool unrestrained = false;
};

/// Says when a run stops. A run may be resumed with a different goal.
struct Goal {
  /// If set, each chain samples for this many steps in one droplet, whatever the error.
  std::optional<std::int64_t> steps;

  // Without `steps`, a conformer's chains sample for `environment_steps` in one environment (a freshly built droplet)
  // after another. They stop once its energies have converged with a standard error of at most `error` kcal/mol, or
  // after `max_environments`.
  double error = 0.3;
  std::int64_t environment_steps = 50'000;
  std::int64_t max_environments = 20;
};

/// How far a run has come.
struct Progress {
  std::int64_t steps = 0;  ///< The steps done by all chains, including the warm-up.
  /// The value that `steps` will have once all chains have completed their current environment.
  std::int64_t planned_steps = 0;
  std::int64_t environment = 0;  ///< The highest environment that any chain has reached, counted from 1.
  double seconds = 0;            ///< The time spent in `run`, including that before a resumed checkpoint.
};

/// Optional callbacks of `Sampler::run`, which calls them on its caller's thread.
///
/// They may use the sampler's const functions, and may throw to end the run.
struct Observer {
  /// Receives each frame; see `Settings::frame_every`.
  std::function<void(std::size_t chain, const Coordinates& droplet)> on_frame;
  /// Is called at least ten times a second.
  std::function<void()> on_progress;
  /// Once a stop is requested through this token, the run throws `Cancelled`.
  std::stop_token stop;
};

/// Samples the conformers of a solute in water by hybrid Monte Carlo.
///
/// It runs independent Markov chains, each with one conformer in a droplet of its own. A move is a short molecular
/// dynamics trajectory from fresh velocities, which a Metropolis test accepts or rejects.
class YOKE_API Sampler {
 public:
  /// Sets up the chains. Any waters in `conformers` are ignored.
  ///
  /// Throws `InvalidArgument` if a setting is out of range, or a conformer does not match the molecule.
  Sampler(Molecule molecule, const std::vector<Coordinates>& conformers, const Settings& settings = {});
  Sampler(Sampler&&) noexcept;
  Sampler& operator=(Sampler&&) noexcept;
  ~Sampler();

  /// Samples on the devices of `pool`, and blocks until `goal` is met.
  ///
  /// If a device is lost, its work runs again on another. Throws `DeviceLost` when no device is left. After any
  /// exception the sampler is still valid, and `run` may be called again.
  void run(const Pool& pool, const Goal& goal, const Observer& observer = {});

  /// Analyses the samples so far. `goal` sets the error that counts as converged.
  Report report(const Goal& goal) const;
  Progress progress(const Goal& goal) const;

  /// Returns the settings in effect. `chains` is the actual number. `unrestrained` is also set if there is only one
  /// conformer, if the molecule has no rotor, or if `resume` has set it.
  const Settings& settings() const;
  std::size_t chains() const;
  /// Returns the radius of the droplets in Å, or 0 in vacuum.
  double wall_radius() const;
  /// Returns the number of frames that the chain has produced so far.
  std::int64_t frames(std::size_t chain) const;
  /// Returns the chain's current coordinates, which are empty before its first move.
  const Coordinates& droplet(std::size_t chain) const;

  /// Writes the state of all chains, from which `resume` can continue.
  void write_checkpoint(const Sink& sink) const;
  /// Replaces the state of all chains by that in a checkpoint file. A run that goes back to a checkpoint of version 1
  /// began unrestrained, and goes on so whatever `Settings::unrestrained` says.
  ///
  /// Throws `BadInput` if the file is damaged, and `InvalidArgument` if it was written for a different molecule,
  /// different conformers or different settings.
  void resume(const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace yoke::solvate
