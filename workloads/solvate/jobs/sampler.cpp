// Implements `Sampler`: decides which chain runs next on which device, and records the results.

#include "yoke/solvate/sampler.hpp"

#include <chrono>

#include "io/checkpoint.hpp"
#include "jobs/analysis.hpp"
#include "jobs/droplet.hpp"
#include "jobs/segment_runner.hpp"

namespace yoke::solvate {
namespace {

/// One call of `Sampler::run`. The chains change only here, on the calling thread and by whole segments. So a
/// checkpoint is consistent whenever the observer takes one, and a lost segment can simply run again.
class SamplingRun {
 public:
  SamplingRun(const System& system, RunState& state, const Pool& pool, const Goal& goal, const Observer& observer)
      : system_(system), state_(state), goal_(goal), observer_(observer), runner_(system, pool) {}

  void run() {
    const auto start = std::chrono::steady_clock::now();
    const double seconds_before = state_.seconds;
    for (std::size_t conformer = 0; conformer < system_.conformers.size(); ++conformer)
      renew_water_if_needed(conformer);
    for (fill_devices(); !runner_.is_idle(); fill_devices()) {
      std::optional<Segment> segment = runner_.next_completed();
      state_.seconds = seconds_before + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (segment) record_segment(*segment);
      if (observer_.on_progress) observer_.on_progress();
    }
  }

 private:
  std::int64_t left_for(std::size_t chain) const {
    return steps_left(system_.settings, goal_, state_.chains[chain].counters);
  }

  /// Chooses the idle chain with the most steps left, so that all chains complete together. A chain whose droplet is
  /// already on the device gets a bonus, so that droplets move between devices only for a clear gain.
  std::optional<std::size_t> chain_for(std::size_t device) const {
    const std::int64_t locality_bonus = 40 * system_.settings.trajectory_steps;
    std::optional<std::size_t> best;
    std::int64_t best_priority = 0;
    for (std::size_t chain = 0; chain < state_.chains.size(); ++chain) {
      if (runner_.is_running(chain) || left_for(chain) == 0) continue;
      const std::int64_t priority = left_for(chain) + (runner_.is_resident(chain, device) ? locality_bonus : 0);
      if (priority <= best_priority) continue;
      best = chain;
      best_priority = priority;
    }
    return best;
  }

  void fill_devices() {
    while (const std::optional<std::size_t> device = runner_.free_device()) {
      const std::optional<std::size_t> index = chain_for(*device);
      if (!index) return;
      const Chain& chain = state_.chains[*index];
      Segment segment{.chain = *index, .moves = next_segment(system_, goal_, *index, chain.counters)};
      const bool is_new = chain.counters.prepared_steps == 0;
      segment.droplet = is_new ? build_droplet(system_.molecule, system_.conformer_of(*index).solute,
                                               system_.tables.shape, segment.moves[0])
                               : chain.droplet;
      runner_.start(*device, std::move(segment), is_new);
    }
  }

  void record_segment(Segment& segment) {
    Chain& chain = state_.chains[segment.chain];
    ChainCounters after = chain.counters;
    for (const kernels::Move& move : segment.moves) after.advance(move);
    // Deliver the frame before recording the segment. If the observer throws, a later run then delivers it again.
    if (frames_among(system_.settings, after.samples) > frames_among(system_.settings, chain.counters.samples) &&
        observer_.on_frame) {
      observer_.on_frame(segment.chain, segment.droplet);
    }
    for (std::size_t move = 0; move < segment.moves.size(); ++move)
      chain.record(system_, segment.moves[move], segment.samples[move]);
    chain.droplet = std::move(segment.droplet);
    renew_water_if_needed(segment.chain % system_.conformers.size());
  }

  /// Moves the conformer's chains to new environments, if all have completed their current one without converging.
  void renew_water_if_needed(std::size_t conformer) {
    const std::size_t stride = system_.conformers.size();
    if (goal_.steps || state_.chains[conformer].counters.environment + 1 >= goal_.max_environments) return;
    for (std::size_t chain = conformer; chain < state_.chains.size(); chain += stride) {
      if (left_for(chain) > 0) return;
    }
    if (!needs_fresh_water(system_, goal_, state_.chains, conformer)) return;
    for (std::size_t chain = conformer; chain < state_.chains.size(); chain += stride) {
      state_.chains[chain].begin_next_environment();
    }
  }

  const System& system_;
  RunState& state_;
  const Goal& goal_;
  const Observer& observer_;
  SegmentRunner runner_;
};

}  // namespace

struct Sampler::State {
  System system;
  RunState run{std::vector(system.settings.chains, Chain(system))};
};

Sampler::Sampler(Molecule molecule, const std::vector<Coordinates>& conformers, const Settings& settings)
    : state_(std::make_unique<State>(State{System(std::move(molecule), conformers, settings)})) {}
Sampler::Sampler(Sampler&&) noexcept = default;
Sampler& Sampler::operator=(Sampler&&) noexcept = default;
Sampler::~Sampler() = default;

void Sampler::run(const Pool& pool, const Goal& goal, const Observer& observer) {
  check_goal(goal);
  SamplingRun(state_->system, state_->run, pool, goal, observer).run();
}

Report Sampler::report(const Goal& goal) const { return report_on(state_->system, goal, state_->run.chains); }

Progress Sampler::progress(const Goal& goal) const {
  check_goal(goal);
  const Settings& settings = state_->system.settings;
  Progress progress{.seconds = state_->run.seconds};
  for (const Chain& chain : state_->run.chains) {
    const ChainCounters& counters = chain.counters;
    progress.steps +=
        counters.environment * preparing_steps(settings) + counters.prepared_steps + counters.sampled_steps;
    progress.planned_steps += steps_left(settings, goal, counters);
    progress.environment = std::max(progress.environment, counters.environment + 1);
  }
  progress.planned_steps += progress.steps;
  return progress;
}

std::size_t Sampler::chains() const { return state_->run.chains.size(); }

double Sampler::wall_radius() const {
  return state_->system.settings.waters == 0 ? 0 : state_->system.tables.shape.wall_radius;
}

std::int64_t Sampler::frames(std::size_t chain) const {
  return frames_among(state_->system.settings, state_->run.chains.at(chain).counters.samples);
}

const Coordinates& Sampler::droplet(std::size_t chain) const { return state_->run.chains.at(chain).droplet; }

void Sampler::write_checkpoint(const Sink& sink) const { write_run(state_->system, state_->run, sink); }

void Sampler::resume(const std::string& path) { state_->run = read_run(state_->system, path); }

}  // namespace yoke::solvate
