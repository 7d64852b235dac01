// Runs the real scheduler on 60 simulated cores, with task times that are calibrated on this machine.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "benchmarks.hpp"
#include "kernels/wavefront/sweep.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduling/thesis_pairs.hpp"

namespace yoke::bench {
namespace {

constexpr unsigned simulated_cores = 60;
constexpr std::size_t simulated_bytes = std::size_t{7680} << 20;

/// Models how long a pair takes on a team: a serial part, plus a wavefront in which each strip follows the one above.
class PairModel {
 public:
  PairModel(const ThesisPairs& pairs, const PairGroup& group)
      : count(group.count), demand(pairs.demand_of(group.first)) {
    const align::kernels::Rules rules(pairs.model());
    const align::kernels::StripGeometry geometry{strip_kernel(rules).layout, group.length, group.length};
    strips_ = static_cast<double>(geometry.whole().strips.end);
    tiles_ = static_cast<double>(geometry.max_blocks_of_a_strip()) / align::kernels::handover_blocks;

    std::array<std::vector<double>, 2> seconds;
    while (seconds[1].size() < 60) {
      for (const unsigned threads : {1, 2}) {
        const auto traced = pairs.start(group.first + seconds[1].size() % group.count, threads);
        traced.wait();
        seconds[threads - 1].push_back(std::chrono::duration<double>(traced.times().running).count());
      }
    }
    one_core_seconds = Figure::of(seconds[0]).median;
    serial_fraction =
        std::clamp((ratio(seconds[1], seconds[0]) - wavefront_fraction(2)) / (1 - wavefront_fraction(2)), 0.0, 1.0);
  }

  double seconds_on(unsigned threads) const {
    return one_core_seconds * (serial_fraction + (1 - serial_fraction) * wavefront_fraction(threads));
  }

  std::size_t count;
  scheduler::Demand demand;
  double one_core_seconds = 0;
  double serial_fraction = 0;

 private:
  /// Returns the wavefront's time on `threads`, as a fraction of its time on one. Members take strips round-robin.
  double wavefront_fraction(unsigned threads) const {
    const double rounds = std::ceil(strips_ / threads);
    const double last_member = strips_ - (rounds - 1) * threads - 1;
    return ((rounds - 1) * std::max<double>(tiles_, threads) + last_member + tiles_) / (strips_ * tiles_);
  }

  double strips_ = 0;
  double tiles_ = 0;
};

using PairModels = std::vector<PairModel>;

/// Returns a lower bound on the length of any schedule. To complete within a given time, each task needs a team of some
/// minimum size, and the core time and memory time of all tasks must fit in the machine.
double makespan_bound(const PairModels& models) {
  const auto is_possible = [&](double makespan) {
    double core_seconds = 0;
    double byte_seconds = 0;
    for (const PairModel& model : models) {
      double min_core_seconds = INFINITY;
      double min_seconds = INFINITY;
      for (unsigned threads = 1; threads <= std::min(model.demand.max_threads, simulated_cores); ++threads) {
        min_seconds = std::min(min_seconds, model.seconds_on(threads));
        if (model.seconds_on(threads) <= makespan)
          min_core_seconds = std::min(min_core_seconds, threads * model.seconds_on(threads));
      }
      core_seconds += static_cast<double>(model.count) * min_core_seconds;
      byte_seconds += static_cast<double>(model.count * model.demand.memory_bytes) * min_seconds;
    }
    return core_seconds <= simulated_cores * makespan && byte_seconds <= simulated_bytes * makespan;
  };
  double makespan = 1e-5;
  while (!is_possible(makespan)) makespan *= 1.001;
  return makespan / 1.001;
}

/// Returns the time to run all tasks. They are all submitted at the start, in the order of `models`.
double simulated_makespan(const PairModels& models, Policy policy) {
  scheduler::Scheduler scheduler(scheduler::Topology::flat(simulated_cores), simulated_bytes, policy);
  std::deque<scheduler::Job> jobs;
  std::vector<const PairModel*> model_of;
  for (const PairModel& model : models) {
    for (std::size_t copy = 0; copy < model.count; ++copy) {
      scheduler.submitted(jobs.emplace_back(scheduler::Job{.demand = model.demand, .serial = jobs.size()}));
      model_of.push_back(&model);
    }
  }
  std::multimap<double, scheduler::Job*> ends;
  double now = 0;
  for (std::size_t ended = 0; ended < jobs.size(); ++ended) {
    while (const std::optional<scheduler::Decision> decision = scheduler.next()) {
      if (decision->kind != scheduler::Decision::Kind::launch_task) throw TaskFailed("the scheduler refused a task");
      ends.emplace(now + model_of[decision->job->serial]->seconds_on(decision->job->threads), decision->job);
    }
    const auto first = ends.extract(ends.begin());
    now = first.key();
    scheduler.finished(*first.mapped());
  }
  return now;
}

/// Fixes the team sizes as the thesis does: the tasks of a group that fit in memory together divide the cores evenly.
/// With `Policy::fifo`, the groups then run one after another.
PairModels group_by_group(PairModels models) {
  for (PairModel& model : models) {
    const std::size_t at_once = std::min(model.count, simulated_bytes / model.demand.memory_bytes);
    model.demand.min_threads = model.demand.max_threads =
        std::clamp<std::size_t>(simulated_cores / at_once, 1, model.demand.max_threads);
  }
  return models;
}

void simulate_policies(std::string_view memory, const PairModels& models) {
  print_heading(fmt::format("Simulated: the 56 pairs on 60 cores and 7.5 GiB, with {}", memory));
  const double bound = makespan_bound(models);
  const double ours = simulated_makespan(models, Policy::big_first);
  print_figure("lower bound", {1e3 * bound}, "ms");
  print_figure("yoke: big first, with backfill", {1e3 * ours}, "ms");
  print_figure("yoke: small first", {1e3 * simulated_makespan(models, Policy::small_first)}, "ms");
  print_figure("group by group, big first",
               {1e3 * simulated_makespan(group_by_group({models.rbegin(), models.rend()}), Policy::fifo)}, "ms");
  print_figure("group by group, small first", {1e3 * simulated_makespan(group_by_group(models), Policy::fifo)}, "ms");
  print_target_check("yoke over the bound", ours / bound, "x", Bound::at_most, 1.1);
}

}  // namespace

void bench_simulated_cores() {
  print_heading("A pair with traceback, as the simulation takes it");
  const ThesisPairs pairs;
  PairModels models;
  for (const PairGroup& group : pair_groups) {
    const PairModel& model = models.emplace_back(pairs, group);
    print_figure(
        fmt::format("{} bases on one core", group.length), {1e3 * model.one_core_seconds}, "ms",
        fmt::format("  {:.1f}% serial; at most {} threads", 100 * model.serial_fraction, model.demand.max_threads));
  }
  simulate_policies("yoke's own memory", models);
  for (std::size_t index = 0; index < models.size(); ++index) {
    models[index].demand.memory_bytes = sizeof(std::int32_t) * pair_groups[index].length * pair_groups[index].length;
  }
  simulate_policies("a whole matrix for each, as in the thesis", models);
}

}  // namespace yoke::bench
