// Runs the real balancer over simulated devices. The simulated clock advances by the time that the balancer really
// takes.

#include <fmt/format.h>

#include <ctime>
#include <deque>
#include <map>
#include <random>

#include "benchmarks.hpp"
#include "pool/balancer.hpp"
#include "server/server_process.hpp"
#include "support/timing.hpp"
#include "yoke/pool.hpp"

namespace yoke::bench {
namespace {

constexpr unsigned threads_per_device = 8;
constexpr double network_seconds = 50e-6;  // each way
constexpr double tasks_per_thread = 25;

/// Measures the processor time that the host spends on one empty task, in a pool of two remote devices.
double measure_host_seconds() {
  const ServerProcess server;
  const Pool pool({{server.connect(server.tcp_address)}, {server.connect(server.tcp_address)}});
  constexpr int tasks = 20'000;
  const std::clock_t start = std::clock();
  std::vector<Event> events;
  while (events.size() < tasks) events.push_back(pool.submit(1, [](std::size_t) { return Kernel<>{"bench.empty"}(); }));
  for (const Event& event : events) event.wait();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / tasks;
}

/// A discrete-event simulation of one host that feeds tasks to many devices.
class SimulatedPool {
 public:
  /// Device speeds and task sizes both range from 0.5 to 1.5 times their mean.
  SimulatedPool(std::size_t devices, double task_seconds, double host_seconds)
      : balancer_(std::vector(devices, pool::Balancer::Member{threads_per_device})), host_seconds_(host_seconds) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> spread(0.5, 1.5);
    while (machines_.size() < devices) machines_.push_back({spread(random)});
    jobs_.resize(static_cast<std::size_t>(tasks_per_thread * threads_per_device) * devices);
    for (scheduler::Job& job : jobs_) job.demand.work = task_seconds * spread(random);
  }

  /// Runs all tasks, and returns the fraction of the devices' capacity that was spent on them.
  double efficiency() {
    std::size_t submitted = 0;
    for (std::size_t ended = 0; ended < jobs_.size();) {
      now_ += seconds_of([&] {
        while (submitted < std::min(jobs_.size(), ended + balancer_.capacity()))
          balancer_.submitted(jobs_[submitted++]);
      });
      assign_tasks();
      now_ = std::max(now_, reports_.begin()->first);
      for (const double received_by = now_; !reports_.empty() && reports_.begin()->first <= received_by; ++ended) {
        const pool::Balancer::Assignment done = reports_.extract(reports_.begin()).mapped();
        now_ += seconds_of([&] { balancer_.finished(done, seconds_for(done)); });
      }
    }
    double work = 0;
    double speed = 0;
    for (const scheduler::Job& job : jobs_) work += job.demand.work;
    for (const Machine& machine : machines_) speed += threads_per_device * machine.speed;
    return work / speed / now_;
  }

 private:
  struct Machine {
    double speed;
    std::array<double, threads_per_device> busy_until{};
  };

  double seconds_for(const pool::Balancer::Assignment& assignment) const {
    return assignment.job->demand.work / machines_[assignment.member].speed;
  }

  void assign_tasks() {
    for (;;) {
      std::optional<pool::Balancer::Assignment> next;
      now_ += seconds_of([&] { next = balancer_.next(); });
      if (!next) return;
      now_ += host_seconds_;
      double& core = *std::ranges::min_element(machines_[next->member].busy_until);
      core = std::max(core, now_ + network_seconds) + seconds_for(*next);
      reports_.emplace(core + network_seconds, *next);
    }
  }

  pool::Balancer balancer_;
  double host_seconds_;
  std::vector<Machine> machines_;
  std::deque<scheduler::Job> jobs_;
  std::multimap<double, pool::Balancer::Assignment> reports_;
  double now_ = 0;
};

}  // namespace

void bench_simulated_pool() {
  const double host_seconds = measure_host_seconds();
  print_heading(
      fmt::format("Simulated: how busy one host keeps devices of 8 threads, at {:.1f} us a task beside the balancer",
                  1e6 * host_seconds));
  for (const double task_seconds : {0.001, 0.01, 0.1, 1.0}) {
    for (const std::size_t devices : {10, 100, 1000}) {
      print_figure(fmt::format("{} devices, tasks of {} s", devices, task_seconds),
                   {100 * SimulatedPool(devices, task_seconds, host_seconds).efficiency()}, "%");
    }
  }
}

}  // namespace yoke::bench
