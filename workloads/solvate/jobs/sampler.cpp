#include "yoke/solvate/sampler.hpp"

#include <chrono>

#include "io/checkpoint.hpp"
#include "jobs/analysis.hpp"
#include "jobs/dispatcher.hpp"
#include "jobs/droplet.hpp"

namespace yoke::solvate {
namespace {

/// One call of `Sampler::run`. The chains change only here, on the calling thread, and a whole leg at a time.
class SamplingRun {
 public:
  SamplingRun(const Study& study, RunState& state, const Pool& pool, const Goal& goal, const Observer& observer)
      : study_(study), state_(state), goal_(goal), observer_(observer), dispatcher_(study, pool) {}

  void run() {
    const auto start = std::chrono::steady_clock::now();
    const double seconds_before = state_.seconds;
    for (std::size_t conformer = 0; conformer < study_.conformers.size(); ++conformer) renew_water(conformer);
    for (fill_devices(); !dispatcher_.is_idle(); fill_devices()) {
      std::optional<Leg> leg = dispatcher_.next_ended();
      state_.seconds = seconds_before + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (leg) take_in(*leg);
      if (observer_.on_progress) observer_.on_progress();
    }
  }

 private:
  std::int64_t left_for(std::size_t chain) const {
    return steps_left(study_.settings, goal_, state_.chains[chain].cursor);
  }

  /// The one that is furthest behind, so that all end together; but a droplet moves house only for a clear gain.
  std::optional<std::size_t> chain_for(std::size_t device) const {
    const std::int64_t home_advantage = 40 * study_.settings.trajectory_steps;
    std::optional<std::size_t> best;
    std::int64_t best_claim = 0;
    for (std::size_t chain = 0; chain < state_.chains.size(); ++chain) {
      if (dispatcher_.is_running(chain) || left_for(chain) == 0) continue;
      const std::int64_t claim = left_for(chain) + (dispatcher_.is_seated(chain, device) ? home_advantage : 0);
      if (claim <= best_claim) continue;
      best = chain;
      best_claim = claim;
    }
    return best;
  }

  void fill_devices() {
    while (const std::optional<std::size_t> device = dispatcher_.free_device()) {
      const std::optional<std::size_t> index = chain_for(*device);
      if (!index) return;
      const Chain& chain = state_.chains[*index];
      Leg leg{.chain = *index, .moves = next_leg(study_, goal_, *index, chain.cursor)};
      const bool is_new = chain.cursor.prepared_steps == 0;
      leg.droplet =
          is_new ? build_droplet(study_.molecule, study_.conformer_of(*index).solute, study_.tables.shape, leg.moves[0])
                 : chain.droplet;
      dispatcher_.start(*device, std::move(leg), is_new);
    }
  }

  void take_in(Leg& leg) {
    Chain& chain = state_.chains[leg.chain];
    Cursor after = chain.cursor;
    for (const kernels::Move& move : leg.moves) after.pass(move);
    // First, so that if the observer throws, a later run gives the frame again.
    if (frames_among(study_.settings, after.samples) > frames_among(study_.settings, chain.cursor.samples) &&
        observer_.on_frame) {
      observer_.on_frame(leg.chain, leg.droplet);
    }
    for (std::size_t move = 0; move < leg.moves.size(); ++move)
      chain.record(study_, leg.moves[move], leg.samples[move]);
    chain.droplet = std::move(leg.droplet);
    renew_water(leg.chain % study_.conformers.size());
  }

  /// If all chains of the conformer have ended their environment, and that was not enough.
  void renew_water(std::size_t conformer) {
    const std::size_t stride = study_.conformers.size();
    if (goal_.steps || state_.chains[conformer].cursor.environment + 1 >= goal_.max_environments) return;
    for (std::size_t chain = conformer; chain < state_.chains.size(); chain += stride) {
      if (left_for(chain) > 0) return;
    }
    if (!needs_fresh_water(study_, goal_, state_.chains, conformer)) return;
    for (std::size_t chain = conformer; chain < state_.chains.size(); chain += stride) {
      state_.chains[chain].begin_next_environment();
    }
  }

  const Study& study_;
  RunState& state_;
  const Goal& goal_;
  const Observer& observer_;
  Dispatcher dispatcher_;
};

}  // namespace

struct Sampler::State {
  Study study;
  RunState run{std::vector(study.settings.chains, Chain(study))};
};

Sampler::Sampler(Molecule molecule, const std::vector<Coordinates>& conformers, const Settings& settings)
    : state_(std::make_unique<State>(State{Study(std::move(molecule), conformers, settings)})) {}
Sampler::Sampler(Sampler&&) noexcept = default;
Sampler& Sampler::operator=(Sampler&&) noexcept = default;
Sampler::~Sampler() = default;

void Sampler::run(const Pool& pool, const Goal& goal, const Observer& observer) {
  check_goal(goal);
  SamplingRun(state_->study, state_->run, pool, goal, observer).run();
}

Report Sampler::report(const Goal& goal) const { return report_on(state_->study, goal, state_->run.chains); }

Progress Sampler::progress(const Goal& goal) const {
  check_goal(goal);
  const Settings& settings = state_->study.settings;
  Progress progress{.seconds = state_->run.seconds};
  for (const Chain& chain : state_->run.chains) {
    const Cursor& cursor = chain.cursor;
    progress.steps += cursor.environment * preparing_steps(settings) + cursor.prepared_steps + cursor.sampled_steps;
    progress.planned_steps += steps_left(settings, goal, cursor);
    progress.environment = std::max(progress.environment, cursor.environment + 1);
  }
  progress.planned_steps += progress.steps;
  return progress;
}

std::size_t Sampler::chains() const { return state_->run.chains.size(); }

double Sampler::wall_radius() const {
  return state_->study.settings.waters == 0 ? 0 : state_->study.tables.shape.wall_radius;
}

std::int64_t Sampler::frames(std::size_t chain) const {
  return frames_among(state_->study.settings, state_->run.chains.at(chain).cursor.samples);
}

const Coordinates& Sampler::droplet(std::size_t chain) const { return state_->run.chains.at(chain).droplet; }

void Sampler::write_checkpoint(const Sink& sink) const { write_run(state_->study, state_->run, sink); }

void Sampler::resume(const std::string& path) { state_->run = read_run(state_->study, path); }

}  // namespace yoke::solvate
