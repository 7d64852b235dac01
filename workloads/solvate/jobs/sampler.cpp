// Implements `Sampler`: decides which chain runs next, and records the results.

#include "yoke/solvate/sampler.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "io/checkpoint.hpp"
#include "jobs/analysis.hpp"
#include "jobs/droplet.hpp"
#include "jobs/resident_chain.hpp"
#include "jobs/segments.hpp"

namespace yoke::solvate {
namespace {

/// One call of `Sampler::run`. The chains change only here, on the calling thread and by whole segments. So a
/// checkpoint is consistent whenever the observer takes one, and a lost segment can simply run again.
class SamplingRun {
 public:
  SamplingRun(const System& system, RunState& state, const Pool& pool, const Goal& goal, const Observer& observer)
      : system_(system),
        state_(state),
        goal_(goal),
        observer_(observer),
        max_segments_(segments_in_progress(pool)),
        parameters_(pool.replicate(system.tables.parameters)),
        term_atoms_(pool.replicate(system.tables.term_atoms)),
        segments_(state.chains.size()),
        pipeline_({.order = PipelineOptions::Order::completion,
                   .max_entries = max_segments_,
                   .control = {observer.stop, [this] { report_progress(); }}}) {
    for (std::optional<Segment>& segment : segments_) {
      streams_.push_back(pool.stream([this, &segment](const Device& device) {
        return ResidentChain(system_, device, {parameters_.on(device), term_atoms_.on(device)}, segment->droplet);
      }));
    }
  }

  void run() {
    for (std::size_t conformer = 0; conformer < system_.conformers.size(); ++conformer)
      renew_water_if_needed(conformer);
    for (start_segments(); !pipeline_.empty(); start_segments()) pipeline_.deliver_next();
    report_progress();
  }

 private:
  std::int64_t left_for(std::size_t chain) const {
    return steps_left(system_.settings, goal_, state_.chains[chain].counters);
  }

  void report_progress() {
    const auto now = std::chrono::steady_clock::now();
    state_.seconds += std::chrono::duration<double>(now - std::exchange(last_report_, now)).count();
    if (observer_.on_progress) observer_.on_progress();
  }

  /// Starts the idle chains with the most steps left, so that all chains complete together.
  void start_segments() {
    const auto left_if_idle = [this](std::size_t chain) { return segments_[chain] ? 0 : left_for(chain); };
    while (pipeline_.size() < max_segments_) {
      std::size_t next = 0;
      for (std::size_t chain = 1; chain < segments_.size(); ++chain) {
        if (left_if_idle(chain) > left_if_idle(next)) next = chain;
      }
      if (left_if_idle(next) == 0) return;
      start_segment(next);
    }
  }

  void start_segment(std::size_t index) {
    const Chain& chain = state_.chains[index];
    Segment& segment = segments_[index].emplace(Segment{
        .chain = index, .moves = next_segment(system_, goal_, index, chain.counters), .droplet = chain.droplet});
    if (chain.counters.prepared_steps == 0) {
      segment.droplet =
          build_droplet(system_.molecule, system_.conformer_of(index).solute, system_.tables.shape, segment.moves[0]);
      streams_[index].reset();
    }
    const auto run_segment = [&segment, &stream = streams_[index]](const std::stop_token& stop) {
      // Clang 14's AddressSanitizer miscompiles the exception path if `run` returns the segment.
      Segment attempt;
      stream.run([&](const ResidentChain& resident) { resident.run(attempt = segment, {stop}); });
      return attempt;
    };
    pipeline_.add_job(run_segment, [this](Segment completed) {
      segments_[completed.chain].reset();
      record_segment(completed);
    });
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
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  std::size_t max_segments_;
  Replicated<double> parameters_;
  Replicated<std::uint32_t> term_atoms_;
  // Each chain has an entry in these two. Its segment is set while one is in progress.
  std::vector<std::optional<Segment>> segments_;
  std::vector<StickyStream<ResidentChain>> streams_;
  Pipeline pipeline_;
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

const Settings& Sampler::settings() const { return state_->system.settings; }

std::size_t Sampler::chains() const { return state_->run.chains.size(); }

double Sampler::wall_radius() const {
  return state_->system.settings.waters == 0 ? 0 : state_->system.tables.shape.wall_radius;
}

std::int64_t Sampler::frames(std::size_t chain) const {
  return frames_among(state_->system.settings, state_->run.chains.at(chain).counters.samples);
}

const Coordinates& Sampler::droplet(std::size_t chain) const { return state_->run.chains.at(chain).droplet; }

void Sampler::write_checkpoint(const Sink& sink) const { write_run(state_->system, state_->run, sink); }

void Sampler::resume(const std::string& path) {
  // The reader may change the system, so it gets a copy, in case it throws.
  System system = state_->system;
  state_->run = read_run(system, path);
  state_->system = std::move(system);
}

}  // namespace yoke::solvate
