#include "pool/balancer.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "scheduler/tenant_state.hpp"

namespace yoke::pool {

using scheduler::Job;

bool Balancer::MemberState::has_capacity() const {
  constexpr std::size_t max_tasks = 1024;
  if (tasks < nearby_tasks()) return true;
  // Beyond the tasks that a nearby device needs, one that is far away needs enough work for two round trips.
  const double work_in_transit =
      unfinished_work * static_cast<double>(tasks - nearby_tasks() + 1) / static_cast<double>(tasks);
  return tasks < max_tasks && work_in_transit < 2 * latency_seconds.value_or(0) * speed_per_core() * member.threads;
}

Balancer::Balancer(const std::vector<Member>& members) {
  for (const Member& member : members) add(member);
}

void Balancer::add(const Member& member) {
  weighted_ = weighted_ || member.weight.has_value();
  MemberState state{member};
  level_with_others(state);
  capacity_ += states_.emplace_back(state).nearby_tasks();
  ++live_;
}

void Balancer::level_with_others(MemberState& state) {
  double least = std::numeric_limits<double>::infinity();
  for (const MemberState& other : states_) {
    if (!other.lost && !other.stalled) least = std::min(least, other.completed_work / other.member.weight.value_or(1));
  }
  if (least < std::numeric_limits<double>::infinity())
    state.completed_work = std::max(state.completed_work, least * state.member.weight.value_or(1));
}

void Balancer::finished(const Assignment& assignment, double core_seconds, double latency_seconds) {
  MemberState& state = states_[assignment.member];
  const double work = state.work_of(*assignment.job);
  state.unfinished_work = --state.tasks == 0 ? 0 : state.unfinished_work - work;  // the reset discards rounding errors
  if (core_seconds <= 0) return;
  if (weighted_) state.completed_work += work;
  constexpr double decay = 0.9;
  state.measured_work = decay * state.measured_work + work;
  state.measured_core_seconds = decay * state.measured_core_seconds + core_seconds;
  state.latency_seconds = std::min(state.latency_seconds.value_or(latency_seconds), latency_seconds);
}

void Balancer::lost(std::size_t member) {
  if (!std::exchange(states_[member].lost, true)) --live_;
}

void Balancer::set_stalled(std::size_t member, bool stalled) {
  MemberState& state = states_[member];
  if (state.stalled && !stalled) level_with_others(state);
  state.stalled = stalled;
}

double Balancer::seconds_for(const Job& job, std::size_t member) const {
  const MemberState& state = states_[member];
  return state.speed_per_core() > 0 ? state.work_of(job) / state.speed_per_core() : 0;
}

void Balancer::estimate_speeds() {
  // An unmeasured device is assumed to have the fastest cores, so that it gets tasks and is measured.
  const double best = std::ranges::max_element(states_, {}, &MemberState::speed_per_core)->speed_per_core();
  for (MemberState& state : states_) {
    const double per_core = state.speed_per_core() > 0 ? state.speed_per_core() : best > 0 ? best : 1;
    state.speed = weighted_ ? state.member.weight.value_or(1) : per_core * state.member.threads;
    state.reserved_work = 0;
  }
}

std::size_t Balancer::best_member(const Job& job, CanRun can_run) const {
  std::size_t best = no_member;
  std::pair<bool, double> best_rank;
  for (std::size_t member = 0; member < states_.size(); ++member) {
    const MemberState& state = states_[member];
    const double work = state.completed_work + state.unfinished_work + state.reserved_work + state.work_of(job);
    const std::pair rank(state.stalled, work / state.speed);
    if (state.lost || (best != no_member && rank >= best_rank) || !can_run(job, member)) continue;
    best = member;
    best_rank = rank;
  }
  return best;
}

std::optional<Balancer::Assignment> Balancer::next(CanRun can_run) {
  const auto is_available = [](const MemberState& state) { return !state.lost && state.has_capacity(); };
  if (waiting_.empty() || (live_ > 0 && std::ranges::none_of(states_, is_available))) return std::nullopt;
  estimate_speeds();
  std::size_t chosen = no_member;
  // A task whose best device is full waits for that device. Its work is reserved there while smaller tasks are tried.
  const auto can_dispatch = [&](const Job& job) {
    chosen = best_member(job, can_run);
    if (chosen == no_member) return true;
    states_[chosen].reserved_work += states_[chosen].work_of(job);
    return states_[chosen].has_capacity();
  };

  constexpr std::size_t depth = 256;
  Job& oldest = waiting_.oldest();
  const bool overdue = oldest.times_overtaken >= scheduler::max_overtakes * states_.size();
  Job* job = overdue && can_dispatch(oldest) ? &oldest : nullptr;
  if (!job) job = waiting_.find(depth, can_dispatch);
  if (!job) return std::nullopt;

  ++oldest.times_overtaken;
  waiting_.remove(*job);
  if (chosen != no_member) {
    ++states_[chosen].tasks;
    states_[chosen].unfinished_work += states_[chosen].work_of(*job);
    forget_stale_measurements();
  }
  return Assignment{job, chosen};
}

// A device that seems slow gets no tasks, so one bad measurement would never be corrected. The measurements of an idle
// device are therefore discarded, at growing intervals.
void Balancer::forget_stale_measurements() {
  for (MemberState& state : states_) {
    state.times_skipped = state.tasks > 0 ? 0 : state.times_skipped + 1;
    if (state.times_skipped < state.remeasure_after || state.measured_core_seconds == 0) continue;
    state.measured_work = state.measured_core_seconds = 0;
    state.remeasure_after *= 4;
  }
}

}  // namespace yoke::pool
