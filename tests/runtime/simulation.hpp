#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "scheduler/scheduler.hpp"

namespace yoke::testing {

/// Drives a scheduler without threads. Tests refer to jobs by number, counted from 0 in the order of creation.
class Simulation {
 public:
  using Numbers = std::vector<std::size_t>;

  struct Settings {
    unsigned cores = 1;
    std::size_t memory_bytes = 100;
    Policy policy = Policy::big_first;
  };

  /// The jobs that one call of `decide` launched, granted and refused.
  struct Decisions {
    Numbers launched;
    Numbers granted;
    Numbers refused;
  };

  explicit Simulation(const Settings& settings)
      : scheduler(scheduler::Topology::flat(settings.cores), settings.memory_bytes, settings.policy) {}

  scheduler::Job& operator[](std::size_t number) { return jobs_.at(number); }

  /// Adds a tenant. Its quota is capped at the device's cores and memory.
  scheduler::TenantState* open_tenant(unsigned cores = any_threads, std::size_t memory_bytes = SIZE_MAX) {
    scheduler.tenant_opened(tenants_.emplace_back(scheduler.policy(), std::min(cores, scheduler.placement().cores()),
                                                  std::min(memory_bytes, scheduler.memory().budget)));
    return &tenants_.back();
  }

  /// Makes a job without telling the scheduler.
  std::size_t make(const scheduler::Demand& demand, scheduler::TenantState* tenant = nullptr) {
    scheduler::Job& job = jobs_.emplace_back();
    job.demand = demand;
    job.tenant = tenant;
    job.serial = jobs_.size() - 1;
    return job.serial;
  }

  std::size_t submit(const scheduler::Demand& demand, scheduler::TenantState* tenant = nullptr) {
    const std::size_t number = make(demand, tenant);
    scheduler.submitted(jobs_[number]);
    return number;
  }

  std::size_t request_buffer(std::size_t bytes, scheduler::TenantState* tenant = nullptr) {
    const std::size_t number = make({.memory_bytes = bytes}, tenant);
    scheduler.buffer_requested(jobs_[number]);
    return number;
  }

  void finish(std::size_t number) { scheduler.finished(jobs_.at(number)); }

  Decisions decide() {
    using Kind = scheduler::Decision::Kind;
    Decisions decisions;
    while (const std::optional<scheduler::Decision> decision = scheduler.next()) {
      const std::size_t number = decision->job->serial;
      switch (decision->kind) {
        case Kind::resume_task:
        case Kind::launch_task: decisions.launched.push_back(number); break;
        case Kind::grant_buffer: decisions.granted.push_back(number); break;
        case Kind::refuse_task:
        case Kind::refuse_buffer: decisions.refused.push_back(number); break;
      }
    }
    return decisions;
  }

  Numbers launch() { return decide().launched; }

  /// Finishes each task as soon as it is launched, until no more can start. Returns the tasks in the order of launch.
  Numbers drain() {
    Numbers order;
    for (Numbers launched = launch(); !launched.empty(); launched = launch()) {
      for (const std::size_t number : launched) finish(order.emplace_back(number));
    }
    return order;
  }

  scheduler::Scheduler scheduler;

 private:
  std::deque<scheduler::Job> jobs_;
  std::deque<scheduler::TenantState> tenants_;
};

}  // namespace yoke::testing
