// Property tests: the scheduler's invariants must hold for any sequence of events.

#include <algorithm>
#include <set>

#include "runtime/simulation.hpp"
#include "support/property.hpp"

namespace yoke::testing {
namespace {

/// Reports random events to a scheduler, and checks every decision against its own bookkeeping.
class RandomHistory {
 public:
  /// Opens `tenants` tenants in addition to the device's default one.
  explicit RandomHistory(int tenants) {
    while (std::ssize(tenants_) <= tenants) {
      tenants_.push_back(simulation_.open_tenant(any_between(1U, 2 * cores_), any_between<std::size_t>(1, 2 * budget)));
    }
  }

  void step() {
    scheduler::TenantState* tenant = tenants_.at(any_between<std::size_t>(0, tenants_.size() - 1));
    if (tenants_.size() > 1) simulation_.scheduler.advance_to(seconds_ += *rc::gen::element(0.0, 1e-4, 1.0));
    switch (any_between(0, 11)) {
      case 0:
        if (!waiting_.empty()) simulation_.scheduler.cancelled(simulation_[take_any(waiting_)]);
        break;
      case 1: requested_.push_back(simulation_.request_buffer(any_between<std::size_t>(0, 40), tenant)); break;
      case 2: drop_a_buffer(); break;
      case 3: free_a_buffer(); break;
      case 4:
      case 5: finish_a_task(); break;
      case 6:
        if (tenant) tenant->paused = !tenant->paused;
        break;
      case 7: withdraw_a_request(); break;
      default: waiting_.push_back(simulation_.submit(any_demand(tenant ? tenant->max_cores : cores_), tenant));
    }
    decide_and_check();
  }

  void expect_everything_to_end() {
    for (scheduler::TenantState* tenant : std::span(tenants_).subspan(1)) tenant->paused = false;
    decide_and_check();
    // Only the buffers of later tenants may keep a job waiting, so the first tenant's can stay.
    const auto is_later = [this](std::size_t buffer) { return simulation_[buffer].tenant != nullptr; };
    while (!running_.empty() || !draining_.empty() || std::ranges::any_of(held_, is_later)) {
      if (running_.empty() && draining_.empty()) drop_a_buffer();
      running_.empty() ? free_a_buffer() : finish_a_task();
      decide_and_check();
    }
    RC_ASSERT(waiting_.empty());
    RC_ASSERT(requested_.empty());
  }

 private:
  using Numbers = Simulation::Numbers;
  static constexpr std::size_t budget = 100;

  static std::size_t take_any(Numbers& numbers) {
    std::swap(numbers[any_between<std::size_t>(0, numbers.size() - 1)], numbers.back());
    const std::size_t taken = numbers.back();
    numbers.pop_back();
    return taken;
  }

  static scheduler::Demand any_demand(unsigned cores) {
    const unsigned min_threads = any_between(0, 2) == 0 ? any_between(1U, cores) : 1;
    return {.work = *rc::gen::element(0.0, 1.0, 7.0, 1e9, 1e308),
            .priority = any_between(-1, 1),
            .min_threads = min_threads,
            .max_threads = any_between(min_threads, cores),
            .memory_bytes = *rc::gen::element<std::size_t>(0, 0, 10, 30, 60, 101, SIZE_MAX),
            .memory_bytes_per_thread = *rc::gen::element<std::size_t>(0, 0, 3, 20)};
  }

  /// Returns the memory of those `jobs` that belong to `tenant`, or of all if `tenant` is null.
  std::size_t bytes_of(const Numbers& jobs, const scheduler::TenantState* tenant = nullptr) {
    std::size_t bytes = 0;
    for (const std::size_t job : jobs) {
      if (!tenant || simulation_[job].tenant == tenant)
        bytes += simulation_[job].demand.bytes_on(simulation_[job].threads);
    }
    return bytes;
  }
  std::size_t bytes_free_of_buffers(const scheduler::TenantState* tenant) {
    return (tenant ? tenant->memory.budget : budget) - bytes_of(held_, tenant) - bytes_of(draining_, tenant);
  }
  bool is_paused(std::size_t job) { return simulation_[job].tenant != nullptr && simulation_[job].tenant->paused; }

  bool lacks_memory_beside_later_tenants(std::size_t job) {
    const scheduler::TenantState* tenant = simulation_[job].tenant;
    const auto holds_buffers = [this](const scheduler::TenantState* later) { return bytes_of(held_, later) > 0; };
    return simulation_[job].demand.min_bytes() >
               std::min(bytes_free_of_buffers(nullptr), bytes_free_of_buffers(tenant)) &&
           std::any_of(std::ranges::find(tenants_, tenant) + 1, tenants_.end(), holds_buffers);
  }

  void finish_a_task() {
    if (!running_.empty()) simulation_.finish(take_any(running_));
  }
  void withdraw_a_request() {
    if (!requested_.empty()) simulation_.scheduler.buffer_request_withdrawn(simulation_[take_any(requested_)]);
  }
  void drop_a_buffer() {
    if (!held_.empty()) simulation_.scheduler.buffer_dropped(simulation_[draining_.emplace_back(take_any(held_))]);
  }
  void free_a_buffer() {
    if (!draining_.empty()) simulation_.scheduler.buffer_freed(simulation_[take_any(draining_)]);
  }

  void decide_and_check() {
    const Simulation::Decisions decisions = simulation_.decide();
    for (const std::size_t task : decisions.launched)
      RC_ASSERT(std::erase(waiting_, running_.emplace_back(task)) == 1U && !is_paused(task));
    for (const std::size_t buffer : decisions.granted)
      RC_ASSERT(std::erase(requested_, held_.emplace_back(buffer)) == 1U);
    for (const std::size_t job : decisions.refused) {
      RC_ASSERT(std::erase(waiting_, job) + std::erase(requested_, job) == 1U);
      RC_ASSERT(simulation_[job].demand.min_bytes() >
                std::min(bytes_free_of_buffers(nullptr), bytes_free_of_buffers(simulation_[job].tenant)));
    }
    const std::size_t used = bytes_of(running_) + bytes_of(held_) + bytes_of(draining_);
    RC_ASSERT(used <= budget);
    RC_ASSERT(used == simulation_.scheduler.memory().used());
    const auto may_wait = [this](std::size_t task) {
      return is_paused(task) || lacks_memory_beside_later_tenants(task);
    };
    RC_ASSERT(!running_.empty() || std::ranges::all_of(waiting_, may_wait));
    check_cores();
    for (const scheduler::TenantState* tenant : std::span(tenants_).subspan(1)) check_quota(*tenant);
  }

  void check_quota(const scheduler::TenantState& tenant) {
    const std::size_t used = bytes_of(running_, &tenant) + bytes_of(held_, &tenant) + bytes_of(draining_, &tenant);
    RC_ASSERT(used <= tenant.memory.budget);
    RC_ASSERT(used == tenant.memory.used());
    unsigned cores = 0;
    for (const std::size_t task : running_)
      cores += simulation_[task].tenant == &tenant ? simulation_[task].threads : 0;
    RC_ASSERT(cores <= tenant.max_cores);
  }

  void check_cores() {
    std::set<unsigned> taken;
    for (const std::size_t task : running_) {
      const scheduler::Job& job = simulation_[task];
      const std::span<const unsigned> team = simulation_.scheduler.placement().team(job.leader);
      RC_ASSERT(team.size() == job.threads);
      RC_ASSERT(job.threads == std::clamp(job.threads, job.demand.min_threads, job.demand.max_threads));
      for (const unsigned core : team) RC_ASSERT(core < cores_ && taken.insert(core).second);
    }
    RC_ASSERT(taken.size() + simulation_.scheduler.placement().free_cores() == cores_);
  }

  unsigned cores_ = any_between(1U, 12U);
  Simulation simulation_{{cores_, budget, static_cast<Policy>(any_between(0, 2))}};
  std::vector<scheduler::TenantState*> tenants_{nullptr};
  double seconds_ = 0;
  Numbers waiting_;
  Numbers running_;
  Numbers requested_;
  Numbers held_;
  Numbers draining_;
};

void check_a_history(int tenants) {
  RandomHistory history(tenants);
  for (int steps = any_between(0, 140); steps > 0; --steps) history.step();
  history.expect_everything_to_end();
}

TEST(AnyHistory, StaysWithinTheBudgetOnDisjointCoresAndEnds) {
  EXPECT_TRUE(holds([] { check_a_history(0); }));
}

TEST(AnyHistory, OfSeveralTenantsStaysWithinTheirQuotasToo) {
  EXPECT_TRUE(holds([] { check_a_history(any_between(1, 4)); }));
}

TEST(AnyHistory, OvertakesTheOldestTaskOnlyBoundedlyOften) {
  EXPECT_TRUE(holds(
      [] {
        const unsigned cores = any_between(1U, 6U);
        Simulation simulation({.cores = cores, .policy = static_cast<Policy>(any_between(0, 2))});
        std::set<std::size_t> waiting;
        std::deque<std::size_t> running;
        unsigned overtakes = 0;
        for (int step = 0; step < 150; ++step) {
          const unsigned threads = any_between(1U, cores);
          waiting.insert(simulation.submit({.work = 1.0 * any_between(0, 9),
                                            .priority = any_between(0, 1),
                                            .min_threads = threads,
                                            .max_threads = threads,
                                            .memory_bytes = any_between<std::size_t>(0, 100)}));
          for (const std::size_t task : simulation.launch()) {
            overtakes = task == *waiting.begin() ? 0 : overtakes + 1;
            RC_ASSERT(overtakes <= scheduler::max_overtakes);
            waiting.erase(running.emplace_back(task));
          }
          simulation.finish(running.at(0));
          running.pop_front();
        }
      },
      30));
}

}  // namespace
}  // namespace yoke::testing
