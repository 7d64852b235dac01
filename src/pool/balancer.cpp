#include "pool/balancer.hpp"

#include <algorithm>
#include <limits>

#include "scheduler/scheduler.hpp"

namespace yoke::pool {

using scheduler::Job;

Balancer::Balancer(const std::vector<Member>& members)
    : live_(members.size()),
      weighted_(std::ranges::any_of(members, [](const Member& member) { return member.weight.has_value(); })) {
  for (const Member& member : members) capacity_ += states_.emplace_back(MemberState{member}).max_tasks();
}

void Balancer::finished(const Assignment& assignment, double core_seconds) {
  MemberState& state = states_[assignment.member];
  const double work = state.work_of(*assignment.job);
  --state.tasks;
  if (!weighted_ || core_seconds <= 0) state.load -= work;
  if (!weighted_ && state.tasks == 0) state.load = 0;  // clears accumulated rounding errors
  if (core_seconds <= 0) return;
  constexpr double decay = 0.9;
  state.measured_work = decay * state.measured_work + work;
  state.measured_core_seconds = decay * state.measured_core_seconds + core_seconds;
}

void Balancer::lost(std::size_t member) {
  if (!std::exchange(states_[member].lost, true)) --live_;
}

std::vector<double> Balancer::speeds() const {
  const auto per_core = [](const MemberState& state) {
    return state.measured_core_seconds > 0 ? state.measured_work / state.measured_core_seconds : 0;
  };
  // An unmeasured device is assumed to have the fastest cores, so that it gets tasks and is measured.
  const double best = per_core(*std::ranges::max_element(states_, {}, per_core));
  std::vector<double> speeds(states_.size());
  std::ranges::transform(states_, speeds.begin(), [&](const MemberState& state) {
    if (weighted_) return state.member.weight.value_or(1);
    if (per_core(state) > 0) return per_core(state) * state.member.threads;
    return (best > 0 ? best : 1) * state.member.threads;
  });
  return speeds;
}

std::optional<Balancer::Assignment> Balancer::next() {
  const auto is_available = [](const MemberState& state) { return !state.lost && state.has_capacity(); };
  if (waiting_.empty() || std::ranges::none_of(states_, is_available)) return std::nullopt;
  const std::vector<double> speed = speeds();
  std::vector<double> reserved(states_.size());
  std::size_t chosen = 0;
  // A task whose best device is full waits for that device. Its work is reserved there while smaller tasks are tried.
  const auto can_dispatch = [&](const Job& job) {
    double soonest = std::numeric_limits<double>::infinity();
    for (std::size_t member = 0; member < states_.size(); ++member) {
      const double finish_time =
          (states_[member].load + reserved[member] + states_[member].work_of(job)) / speed[member];
      if (states_[member].lost || finish_time >= soonest) continue;
      soonest = finish_time;
      chosen = member;
    }
    reserved[chosen] += states_[chosen].work_of(job);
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
  ++states_[chosen].tasks;
  states_[chosen].load += states_[chosen].work_of(*job);
  forget_stale_measurements();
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

Job* Balancer::take_unrunnable() {
  if (!all_lost() || waiting_.empty()) return nullptr;
  Job& job = waiting_.oldest();
  waiting_.remove(job);
  return &job;
}

}  // namespace yoke::pool
