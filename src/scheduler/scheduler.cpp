#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::scheduler {
namespace {

/// How far down the order to look for a task that fits; it bounds the cost of a decision.
constexpr std::size_t backfill_depth = 64;

/// `task`'s part of `cores`, if they were divided in proportion to work.
double part_of(double cores, const Job& task, double all_work, std::size_t all_tasks) {
  if (all_work <= 0) return cores / static_cast<double>(all_tasks);
  return cores * std::min(1.0, task.demand.work / all_work);
}

/// The task that a share is waiting to start.
const Job& due_task(const Share& share) {
  return share.waiting.oldest().times_passed >= max_passes ? share.waiting.oldest() : share.waiting.first();
}

}  // namespace

Scheduler::Scheduler(const Topology& topology, std::size_t memory_bytes, Policy policy, Pinning pinning)
    : placement_(topology, pinning),
      own_(policy, placement_.cores(), memory_bytes),
      memory_{.budget = memory_bytes},
      policy_(policy) {}

void Scheduler::begin_sharing() {
  sharing_ = true;
  rotation_.join(own_);
}

bool Scheduler::hopeless(const Job& job) const {
  const std::size_t bytes = job.demand.least_bytes();
  const Memory& quota = share_of(job).memory;
  return bytes > 0 && bytes > std::min(memory_.budget - memory_.held, quota.budget - quota.held);
}

void Scheduler::submitted(Job& task) {
  if (hopeless(task)) return refused_.push_back(&task);
  share_of(task).waiting.add(task);
  ++waiting_;
  if (sharing_) rotation_.join(share_of(task));
}

void Scheduler::stop_waiting(Job& task) {
  share_of(task).waiting.remove(task);
  --waiting_;
}

void Scheduler::cancelled(Job& task) {
  if (std::erase(refused_, &task) == 0) stop_waiting(task);
}

void Scheduler::finished(Job& task) {
  Share& share = share_of(task);
  placement_.give_back(task.leader);
  if (const std::size_t bytes = task.demand.bytes_on(task.threads)) {
    for (Memory* memory : {&memory_, &share.memory}) memory->reserved -= bytes;
  }
  share.cores_held -= task.threads;
  share.stands_aside = false;
  share.running_work = --share.running == 0 ? 0 : share.running_work - task.demand.work;
  --running_;
}

void Scheduler::outside_wait_began(const Job& task) { share_of(task).outside_waits.insert(task.serial); }

void Scheduler::outside_wait_ended(const Job& task) {
  std::multiset<std::uint64_t>& waits = share_of(task).outside_waits;
  waits.erase(waits.find(task.serial));
}

void Scheduler::buffer_requested(Job& buffer) {
  Share& share = share_of(buffer);
  if (share.buffers.empty()) asking_.push_back(&share);
  share.buffers.insert(hopeless(buffer) ? share.buffers.begin() : share.buffers.end(), &buffer);
}

void Scheduler::buffer_request_withdrawn(Job& buffer) {
  Share& share = share_of(buffer);
  share.buffers.erase(std::ranges::find(share.buffers, &buffer));
  if (share.buffers.empty()) std::erase(asking_, &share);
}

void Scheduler::buffer_dropped(const Job& buffer) {
  for (Memory* memory : {&memory_, &share_of(buffer).memory}) {
    memory->held -= buffer.demand.memory_bytes;
    memory->draining += buffer.demand.memory_bytes;
  }
}

void Scheduler::buffer_freed(const Job& buffer) {
  for (Memory* memory : {&memory_, &share_of(buffer).memory}) memory->draining -= buffer.demand.memory_bytes;
}

std::optional<Decision> Scheduler::next_answer(unsigned idle_core) {
  if (!refused_.empty()) {
    Job* task = refused_.front();
    refused_.pop_front();
    return Decision{Decision::Kind::refuse_task, task};
  }
  // Hold new tasks back if the running ones will leave enough room. If not, queued tasks must free their buffers.
  bool hold_tasks = false;
  for (Share* share : asking_) {
    const Job& buffer = *share->buffers.front();
    const std::size_t bytes = buffer.demand.memory_bytes;
    if (hopeless(buffer)) return answer_buffer(*share, Decision::Kind::refuse_buffer);
    if (bytes > share->memory.free()) continue;
    if (bytes <= memory_.free()) return answer_buffer(*share, Decision::Kind::grant_buffer);
    hold_tasks = hold_tasks || memory_.soon_fits(bytes);
  }
  if (hold_tasks) return std::nullopt;
  const std::optional<Decision> decision = next_task(idle_core);
  if (decision || running_ > 0) return decision;

  // What is still draining waits for its client, and no share waits for another's client.
  const auto stuck = std::ranges::find_if(asking_, [this](const Share* share) {
    return share->buffers.front()->demand.memory_bytes > memory_.free() + share->memory.draining;
  });
  if (stuck == asking_.end()) return std::nullopt;
  return answer_buffer(**stuck, Decision::Kind::refuse_buffer);
}

Decision Scheduler::answer_buffer(Share& share, Decision::Kind kind) {
  Job& buffer = *share.buffers.front();
  buffer_request_withdrawn(buffer);
  if (kind == Decision::Kind::grant_buffer) {
    for (Memory* memory : {&memory_, &share.memory}) memory->take(&Memory::held, buffer.demand.memory_bytes);
  }
  return {kind, &buffer};
}

std::optional<Decision> Scheduler::next_unshared(unsigned idle_core) {
  if (!own_.wants_cores()) return std::nullopt;
  const std::optional<Decision> decision = next_of(own_, running_ == 0, idle_core);
  return !decision && running_ == 0 ? break_deadlock(own_) : decision;
}

std::optional<Decision> Scheduler::next_in_rotation(unsigned idle_core) {
  const auto fits_quota = [this](const Job& task) { return within_quota(task); };
  const auto needs_only_its_turn = [this](const Job& task) {
    return within_quota(task) && task.demand.least_bytes() <= memory_.free() + memory_.reserved;
  };
  std::optional<Decision> decision;
  rotation_.offer_in_turn([&](Share& share) {
    const auto has_task = [&](const auto& that) { return share.waiting.find(share.waiting.size(), that) != nullptr; };
    const bool due_is_near = needs_only_its_turn(due_task(share));
    const bool stalled = !due_is_near && share.running == 0;
    decision = next_of(share, stalled || running_ == 0, idle_core);
    if (!decision && stalled && !has_task(fits_quota)) decision = break_deadlock(share);
    share.stands_aside = !decision && !due_is_near && !(stalled && has_task(needs_only_its_turn));
    return decision || (!share.stands_aside && running_ > 0);
  });
  if (!decision && running_ == 0) {
    rotation_.offer_in_turn([&](Share& share) { return (decision = break_deadlock(share)).has_value(); });
  }
  return decision;
}

std::optional<Decision> Scheduler::next_of(Share& share, bool stalled, unsigned idle_core) {
  Job& oldest = share.waiting.oldest();
  Job& first = share.waiting.first();
  const bool overdue = oldest.times_passed >= max_passes;
  if (overdue || &oldest == &first) {
    std::optional<Decision> decision = try_to_launch(oldest, idle_core);
    if (decision || (overdue && !stalled)) return decision;
  }
  const bool may_pass = policy_ != Policy::fifo && first.times_passed < max_passes;
  std::size_t candidates = may_pass ? backfill_depth : 1;
  if (stalled) candidates = share.waiting.size();

  std::optional<Decision> decision;
  const Job* task =
      share.waiting.find(candidates, [&](Job& job) { return (decision = try_to_launch(job, idle_core)).has_value(); });
  if (task && task != &oldest) ++oldest.times_passed;
  if (task && task != &first && &first != &oldest) ++first.times_passed;
  return decision;
}

// Nothing runs and nothing can start, so draining buffers are in the way. Their tasks wait behind these, or for another
// device. A wait that began before these were submitted cannot depend on them, and so will end.
std::optional<Decision> Scheduler::break_deadlock(Share& share) {
  Job* earliest = &share.waiting.oldest();
  for (Job* task = earliest; task != nullptr; task = task->by_age.next) {
    if (task->serial < earliest->serial) earliest = task;
  }

  if (!share.outside_waits.empty() && *share.outside_waits.begin() < earliest->serial) return std::nullopt;
  stop_waiting(*earliest);
  return Decision{Decision::Kind::refuse_task, earliest};
}

std::optional<Decision> Scheduler::try_to_launch(Job& task, unsigned idle_core) {
  if (hopeless(task)) {
    stop_waiting(task);
    return Decision{Decision::Kind::refuse_task, &task};
  }
  Share& share = share_of(task);
  const unsigned threads = team_size(task, std::min(placement_.free_cores(), share.max_cores - share.cores_held),
                                     std::min(memory_.free(), share.memory.free()));
  if (threads == 0) return std::nullopt;

  stop_waiting(task);
  task.threads = threads;
  task.leader =
      placement_.take(threads, task.demand.preferred_core == no_core ? idle_core : task.demand.preferred_core);
  if (const std::size_t bytes = task.demand.bytes_on(threads)) {
    for (Memory* memory : {&memory_, &share.memory}) memory->take(&Memory::reserved, bytes);
  }
  share.cores_held += threads;
  share.running_work += task.demand.work;
  ++share.running;
  ++running_;
  if (sharing_) rotation_.launched(share);
  return Decision{Decision::Kind::launch_task, &task};
}

unsigned Scheduler::team_size(const Job& task, unsigned free_cores, std::size_t free_bytes) const {
  const Demand& demand = task.demand;
  if (demand.min_threads > free_cores || demand.least_bytes() > free_bytes) return 0;
  if (demand.max_threads == demand.min_threads) return demand.min_threads;

  std::size_t most = demand.max_threads;
  if (demand.memory_bytes_per_thread > 0) {
    most = std::min(most, (free_bytes - demand.memory_bytes) / demand.memory_bytes_per_thread);
  }
  const auto within_limits = [&](double threads) {
    return std::clamp(std::round(threads), static_cast<double>(demand.min_threads), static_cast<double>(most));
  };

  // Cores in proportion to work let all tasks end together. A team can't grow later, so a task that deserves far more
  // than is free waits for it.
  const Share& share = share_of(task);
  const WaitingList& waiting = share.waiting;
  const double fair_cores =
      std::min<double>(share.max_cores, placement_.cores() / std::max<double>(1, rotation_.active()));
  const double by_work =
      part_of(fair_cores, task, waiting.total_work() + share.running_work, waiting.size() + share.running);
  // A task that holds a part of the memory keeps others out, so as large a part of the cores would idle without it.
  const double by_memory =
      fair_cores * static_cast<double>(demand.memory_bytes) / static_cast<double>(share.memory.budget);
  const double deserved = within_limits(std::max(by_work, by_memory));
  if (free_cores < 0.75 * deserved) return 0;
  const double spare_cores = free_cores / std::max<double>(1, rotation_.wanting_cores());
  const double part_of_free_memory =
      static_cast<double>(demand.memory_bytes) / std::max(static_cast<double>(free_bytes), 1.0);
  const double offered = within_limits(
      std::max(part_of(spare_cores, task, waiting.total_work(), waiting.size()), spare_cores * part_of_free_memory));
  return std::min(free_cores, static_cast<unsigned>(std::max(deserved, offered)));
}

bool Scheduler::within_quota(const Job& task) const {
  const Share& share = share_of(task);
  return team_size(task, share.max_cores - share.cores_held, share.memory.free()) > 0;
}

Obstacle Scheduler::obstacle(const Job& waiting_task) const {
  const Share& share = share_of(waiting_task);
  const bool has_quota = share.max_cores < placement_.cores() || share.memory.budget < memory_.budget;
  if (share.paused) return Obstacle::pause;
  if (has_quota && !within_quota(waiting_task)) return Obstacle::quota;
  if (waiting_task.demand.least_bytes() > memory_.free()) return Obstacle::memory;
  return team_size(waiting_task, placement_.free_cores(), memory_.free()) == 0 ? Obstacle::cores : Obstacle::order;
}

}  // namespace yoke::scheduler
