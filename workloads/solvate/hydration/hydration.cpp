// Implements `Hydration`: runs the chains' segments on a pool, round by round, and records their samples.

#include "yoke/solvate/hydration.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <queue>
#include <utility>

#include "hydration/report.hpp"
#include "hydration/rounds.hpp"
#include "hydration/vacuum.hpp"
#include "io/hydration_checkpoint.hpp"
#include "jobs/segments.hpp"
#include "jobs/series.hpp"
#include "jobs/tables.hpp"
#include "yoke/pipeline.hpp"

namespace yoke::solvate {
namespace {

/// A chain's box on a device, where it stays from one segment to the next.
struct ResidentBox {
  Stream stream;
  ResidentTables tables;
  Buffer<double> state;
};

struct SegmentResult {
  std::vector<kernels::BoxSample> samples;
  std::vector<double> state;
};

bool has_blown_up(const SegmentResult& result) {
  return !std::ranges::all_of(result.state, [](double number) { return std::fabs(number) < 1e6; }) ||
         !std::ranges::all_of(result.samples, [](const kernels::BoxSample& sample) {
           return std::ranges::all_of(sample.energies, [](double energy) { return std::isfinite(energy); });
         });
}

/// The sampling of one call of `Hydration::run`. The state changes only here, on the calling thread and by whole
/// segments. So a checkpoint is consistent whenever it is taken, and a lost segment can simply run again.
class HydrationRun {
 public:
  HydrationRun(const HydrationSystem& system, HydrationState& state, const Pool& pool, const Control& control)
      : system_(system),
        state_(state),
        control_(control),
        max_segments_(segments_in_progress(pool)),
        parameters_(pool.replicate(system.tables.parameters)),
        term_atoms_(pool.replicate(system.tables.term_atoms)),
        failures_in_a_row_(state.chains.size()),
        pipeline_({.order = PipelineOptions::Order::completion,
                   .max_entries = SIZE_MAX,
                   .control = {control.stop, [this] { report_progress(); }}}) {
    for (std::size_t chain = 0; chain < state.chains.size(); ++chain) {
      streams_.push_back(pool.stream([this, chain](const Device& device) {
        const std::vector<double>& last = state_.chains[chain].state;
        return ResidentBox{device.stream(),
                           {parameters_.on(device), term_atoms_.on(device)},
                           device.upload(last.empty() ? system_.first_state_of(chain) : last)};
      }));
    }
  }

  void complete_round() {
    for (std::size_t chain = 0; chain < state_.chains.size(); ++chain) enqueue(chain);
    for (start_jobs(); !pipeline_.empty(); start_jobs()) pipeline_.deliver_next();
    report_progress();
  }

 private:
  void report_progress() {
    const auto now = std::chrono::steady_clock::now();
    state_.seconds += std::chrono::duration<double>(now - std::exchange(last_report_, now)).count();
    if (control_.on_progress) control_.on_progress();
  }

  void enqueue(std::size_t chain) {
    const std::int64_t left = state_.round.segments[system_.cell_of(chain)] - state_.chains[chain].segments;
    if (left > 0) idle_chains_.emplace(left, chain);
  }

  void start_jobs() {
    while (true) {
      if (!is_vacuum_running_ && std::ssize(state_.vacuum_shares) < state_.round.vacuum_runs) {
        start_vacuum_run();
      } else if (!idle_chains_.empty() && pipeline_.size() < max_segments_) {
        const std::size_t chain = idle_chains_.top().second;
        idle_chains_.pop();
        start_segment(chain);
      } else {
        return;
      }
    }
  }

  void start_vacuum_run() {
    is_vacuum_running_ = true;
    pipeline_.add_job([this, run = state_.vacuum_shares.size()](
                          const std::stop_token& stop) { return sample_vacuum_shares(system_, run, stop); },
                      [this](std::vector<double> shares) {
                        state_.vacuum_shares.push_back(std::move(shares));
                        is_vacuum_running_ = false;
                      });
  }

  void start_segment(std::size_t index) {
    const BoxChain& chain = state_.chains[index];
    const kernels::BoxSegment segment =
        system_.segment_of(index, chain.segments, chain.segments + chain.unstable_segments);
    const auto run_segment = [this, index, segment](const std::stop_token& stop) {
      SegmentResult result;
      streams_[index].run([&](const ResidentBox& box) {
        Pipeline tasks({.control = {stop}});
        tasks.add(box.stream.submit(kernels::box_simulate_kernel, system_.tables.shape, box.tables.parameters,
                                    box.tables.term_atoms, segment, box.state),
                  [&](std::vector<kernels::BoxSample> samples) { result.samples = std::move(samples); });
        tasks.add(box.stream.download(box.state), [&](std::vector<double> state) { result.state = std::move(state); });
        tasks.drain();
      });
      return result;
    };
    pipeline_.add_job(run_segment, [this, index](SegmentResult result) {
      has_blown_up(result) ? record_failure(index) : record_segment(index, std::move(result));
      enqueue(index);
    });
  }

  void record_failure(std::size_t index) {
    constexpr int max_failures_in_a_row = 5;
    streams_[index].reset();
    ++state_.chains[index].unstable_segments;
    if (++failures_in_a_row_[index] < max_failures_in_a_row) return;
    throw TaskFailed(
        fmt::format("the dynamics keeps blowing up in state {}; check the solute's parameters and geometry",
                    system_.state_of(index) + 1));
  }

  void record_segment(std::size_t index, SegmentResult result) {
    BoxChain& chain = state_.chains[index];
    failures_in_a_row_[index] = 0;
    chain.state = std::move(result.state);
    Moments water_energy;
    for (const kernels::BoxSample& sample : result.samples) water_energy.merge({1, sample.water_energy, 0});
    state_.latest_water_energy = water_energy.mean / system_.tables.shape.system.waters;
    if (++chain.segments <= warm_up_segments) return;
    for (const kernels::BoxSample& sample : result.samples) {
      if (sample.is_in_cell == 0) continue;
      StateEnergies& kept = chain.samples.emplace_back(StateEnergies{.volume = static_cast<float>(sample.volume)});
      std::ranges::transform(sample.energies, kept.energies.begin(), [this](double energy) {
        return static_cast<float>(std::min(energy / system_.thermal_energy(), 1e30));
      });
    }
  }

  const HydrationSystem& system_;
  HydrationState& state_;
  const Control& control_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  std::size_t max_segments_;
  Replicated<double> parameters_;
  Replicated<std::uint32_t> term_atoms_;
  /// The chains that wait, by their segments left. Those with the most start first, so that all complete together.
  std::priority_queue<std::pair<std::int64_t, std::size_t>> idle_chains_;
  std::vector<int> failures_in_a_row_;
  bool is_vacuum_running_ = false;
  std::vector<StickyStream<ResidentBox>> streams_;
  Pipeline pipeline_;
};

}  // namespace

struct Hydration::State {
  HydrationSystem system;
  HydrationState run{system};
  // These two are from the last complete round.
  std::optional<Measurement> free_energy;
  double expected_nanoseconds = 0;
};

Hydration::Hydration(Molecule molecule, const std::vector<Coordinates>& conformers, const HydrationSettings& settings)
    : state_(std::make_unique<State>(State{HydrationSystem(std::move(molecule), conformers, settings)})) {}
Hydration::Hydration(Hydration&&) noexcept = default;
Hydration& Hydration::operator=(Hydration&&) noexcept = default;
Hydration::~Hydration() = default;

HydrationReport Hydration::run(const Pool& pool, const HydrationGoal& goal, const Control& control) {
  goal.check();
  const HydrationSystem& system = state_->system;
  HydrationRun sampling(system, state_->run, pool, control);
  while (true) {
    sampling.complete_round();
    const EnsembleEstimate estimate = estimate_ensemble(system, state_->run);
    const RoundPlan plan = plan_next_round(system, state_->run.round, estimate, goal);
    state_->free_energy = estimate.energies.free_energy;
    state_->expected_nanoseconds = plan.expected_nanoseconds;
    if (plan.next == state_->run.round) return hydration_report(system, state_->run, estimate, plan.is_converged);
    state_->run.round = plan.next;
  }
}

HydrationProgress Hydration::progress() const {
  std::int64_t segments = 0;
  for (const BoxChain& chain : state_->run.chains) segments += chain.segments;
  return {static_cast<double>(segments) * segment_nanoseconds,
          std::max(state_->expected_nanoseconds, nanoseconds_in(state_->system, state_->run.round.segments)),
          state_->free_energy,
          state_->run.latest_water_energy,
          state_->run.seconds,
          state_->system.cell_count(),
          state_->system.completed.conformers.size() - state_->system.given_conformers.size()};
}

void Hydration::write_checkpoint(const Sink& sink) const { write_hydration(state_->system, state_->run, sink); }

void Hydration::resume(const std::string& path) {
  state_->run = read_hydration(state_->system, path);
  state_->free_energy.reset();
  state_->expected_nanoseconds = 0;
}

}  // namespace yoke::solvate
