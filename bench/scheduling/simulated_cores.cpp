// The real scheduler on 60 simulated cores, with times that are calibrated on this machine's.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "benchmarks.hpp"
#include "kernels/sweep.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduling/mix.hpp"

namespace yoke::bench {
namespace {

constexpr unsigned simulated_cores = 60;
constexpr std::size_t simulated_bytes = std::size_t{7680} << 20;

/// How long a pair takes on a team: a serial part, and a wavefront in which each strip follows the one above.
class PairModel {
 public:
  PairModel(const Mix& mix, const MixGroup& group) : count(group.count), demand(mix.demand_of(group.first)) {
    const align::kernels::Rules rules(mix.model());
    const align::kernels::Geometry geometry{strip_kernel(rules).layout, group.length, group.length};
    strips_ = static_cast<double>(geometry.whole().strips.end);
    tiles_ = static_cast<double>(geometry.most_blocks_of_a_strip()) / align::kernels::handover_blocks;

    std::array<std::vector<double>, 2> seconds;
    while (seconds[1].size() < 60) {
      for (const unsigned threads : {1, 2}) {
        const auto traced = mix.start(group.first + seconds[1].size() % group.count, threads);
        traced.wait();
        seconds[threads - 1].push_back(std::chrono::duration<double>(traced.times().running).count());
      }
    }
    alone_seconds = Figure::of(seconds[0]).median;
    serial_part = std::clamp((ratio(seconds[1], seconds[0]) - wave(2)) / (1 - wave(2)), 0.0, 1.0);
  }

  double seconds_on(unsigned threads) const {
    return alone_seconds * (serial_part + (1 - serial_part) * wave(threads));
  }

  std::size_t count;
  scheduler::Demand demand;
  double alone_seconds = 0;
  double serial_part = 0;

 private:
  /// As a part of one thread's time. Members take strips in turn.
  double wave(unsigned threads) const {
    const double rounds = std::ceil(strips_ / threads);
    const double last_member = strips_ - (rounds - 1) * threads - 1;
    return ((rounds - 1) * std::max<double>(tiles_, threads) + last_member + tiles_) / (strips_ * tiles_);
  }

  double strips_ = 0;
  double tiles_ = 0;
};

using PairModels = std::vector<PairModel>;

/// No schedule is shorter. To end by then, each task needs a team of some size, and all those must fit the machine.
double makespan_bound(const PairModels& models) {
  const auto is_possible = [&](double makespan) {
    double core_seconds = 0;
    double byte_seconds = 0;
    for (const PairModel& model : models) {
      double least_core_seconds = INFINITY;
      double least_seconds = INFINITY;
      for (unsigned threads = 1; threads <= std::min(model.demand.max_threads, simulated_cores); ++threads) {
        least_seconds = std::min(least_seconds, model.seconds_on(threads));
        if (model.seconds_on(threads) <= makespan)
          least_core_seconds = std::min(least_core_seconds, threads * model.seconds_on(threads));
      }
      core_seconds += static_cast<double>(model.count) * least_core_seconds;
      byte_seconds += static_cast<double>(model.count * model.demand.memory_bytes) * least_seconds;
    }
    return core_seconds <= simulated_cores * makespan && byte_seconds <= simulated_bytes * makespan;
  };
  double makespan = 1e-5;
  while (!is_possible(makespan)) makespan *= 1.001;
  return makespan / 1.001;
}

/// All tasks are there at the start, in the order of `models`.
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

/// The thesis's way: groups go in turn, no task passes another, and those that fit the memory at once divide the cores.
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
  print_verdict("yoke over the bound", ours / bound, "x", Bound::at_most, 1.1);
}

}  // namespace

void bench_simulated_cores() {
  print_heading("A pair with traceback, as the simulation takes it");
  const Mix mix;
  PairModels models;
  for (const MixGroup& group : mix_groups) {
    const PairModel& model = models.emplace_back(mix, group);
    print_figure(
        fmt::format("{} bases on one core", group.length), {1e3 * model.alone_seconds}, "ms",
        fmt::format("  {:.1f}% serial; at most {} threads", 100 * model.serial_part, model.demand.max_threads));
  }
  simulate_policies("yoke's own memory", models);
  for (std::size_t index = 0; index < models.size(); ++index) {
    models[index].demand.memory_bytes = sizeof(std::int32_t) * mix_groups[index].length * mix_groups[index].length;
  }
  simulate_policies("a whole matrix for each, as in the thesis", models);
}

}  // namespace yoke::bench
