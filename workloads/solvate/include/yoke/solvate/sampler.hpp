#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "yoke/pool.hpp"
#include "yoke/sink.hpp"
#include "yoke/solvate/energy.hpp"
#include "yoke/solvate/report.hpp"

namespace yoke::solvate {

inline constexpr std::size_t max_chains = 4096;

/// What decides the samples. With the same settings, devices of one kind and instruction set give the same bits.
struct Settings {
  std::size_t waters = 302;  ///< 0 is vacuum.
  /// In all, dealt out to the conformers in turn. 0 gives four to each.
  std::size_t chains = 0;
  std::uint64_t seed = 1;
  double kelvin = 300;
  double time_step = 0.5;
  /// The mean. Each trajectory's is drawn from half of it to one and a half times it.
  std::int64_t trajectory_steps = 100;
  /// Before sampling in each environment, without the Metropolis test.
  std::int64_t warm_up_steps = 10'000;
  /// A chain's first sample is a frame, and then one in so many. 0 gives none.
  std::int64_t frame_every = 20;
  Precision precision = Precision::single;  ///< As in `EnergyOptions`.
  /// Makes each step a task, with the solute's own forces and motion on the host.
  bool split = false;
};

/// When to stop. A run may be resumed with another.
struct Goal {
  /// Samples for so many steps in each chain, in one environment, whatever the error.
  std::optional<std::int64_t> steps;

  // Otherwise, a conformer's chains go on in fresh water until its energies have converged to this standard error.
  double error = 0.3;
  std::int64_t environment_steps = 50'000;
  std::int64_t max_environments = 20;
};

struct Progress {
  std::int64_t steps = 0;  ///< Of all chains, warm-up included.
  /// The same once all chains have ended their present environment.
  std::int64_t planned_steps = 0;
  std::int64_t environment = 0;  ///< The latest, from 1.
  double seconds = 0;            ///< In `run`, before a checkpoint too.
};

/// Both are called on the thread that runs. They may use the sampler's const functions, and throw to end the run.
struct Observer {
  std::function<void(std::size_t chain, const Coordinates& droplet)> on_frame;
  /// At least ten times a second.
  std::function<void()> on_progress;
};

/// Chains of Hybrid Monte Carlo, each with one conformer in a droplet of its own.
class Sampler {
 public:
  /// Waters in `conformers` are left out. Throws `InvalidArgument` for settings out of range, or a conformer that does
  /// not fit the molecule.
  Sampler(Molecule molecule, const std::vector<Coordinates>& conformers, const Settings& settings = {});
  Sampler(Sampler&&) noexcept;
  Sampler& operator=(Sampler&&) noexcept;
  ~Sampler();

  /// Goes on until `goal` is met. What a lost device had is run again on another; `DeviceLost` means that none is left.
  /// After any exception the sampler is whole, and can run again.
  void run(const Pool& pool, const Goal& goal, const Observer& observer = {});

  /// `goal` says what counts as converged.
  Report report(const Goal& goal) const;
  Progress progress(const Goal& goal) const;

  std::size_t chains() const;
  /// 0 in vacuum.
  double wall_radius() const;
  /// How many the chain has given so far.
  std::int64_t frames(std::size_t chain) const;
  /// Where the chain is now; empty before it has begun.
  const Coordinates& droplet(std::size_t chain) const;

  void write_checkpoint(const Sink& sink) const;
  /// Takes over the state of a checkpoint. Throws `BadInput` if it is damaged, and `InvalidArgument` if it has another
  /// molecule, other conformers or other settings.
  void resume(const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace yoke::solvate
