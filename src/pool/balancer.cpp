#include "pool/balancer.hpp"

#include <algorithm>
#include <limits>

#include "scheduler/scheduler.hpp"

namespace yoke::pool {

using scheduler::Job;

Balancer::Balancer(const std::vector<Member>& members)
    : live_(members.size()),
      weighted_(std::ranges::any_of(members, [](const Member& member) { return member.weight.has_value(); })) {
  for (const Member& member : members) capacity_ += accounts_.emplace_back(Account{member}).most_tasks();
}

void Balancer::finished(const Assignment& assignment, double core_seconds) {
  Account& account = accounts_[assignment.member];
  const double work = assignment.job->demand.work;
  --account.tasks;
  if (!weighted_ || core_seconds <= 0) account.load -= work;
  if (!weighted_ && account.tasks == 0) account.load = 0;  // sheds rounding errors
  if (core_seconds <= 0) return;
  constexpr double memory = 0.9;
  account.measured_work = memory * account.measured_work + work;
  account.measured_core_seconds = memory * account.measured_core_seconds + core_seconds;
}

void Balancer::lost(std::size_t member) {
  if (!std::exchange(accounts_[member].lost, true)) --live_;
}

std::vector<double> Balancer::speeds() const {
  const auto per_core = [](const Account& account) {
    return account.measured_core_seconds > 0 ? account.measured_work / account.measured_core_seconds : 0;
  };
  // A device that has not been measured passes for the best, so that it gets its chance.
  const double best = per_core(*std::ranges::max_element(accounts_, {}, per_core));
  std::vector<double> speeds(accounts_.size());
  std::ranges::transform(accounts_, speeds.begin(), [&](const Account& account) {
    if (weighted_) return account.member.weight.value_or(1);
    if (per_core(account) > 0) return per_core(account) * account.member.threads;
    return (best > 0 ? best : 1) * account.member.threads;
  });
  return speeds;
}

std::optional<Balancer::Assignment> Balancer::next() {
  const auto is_open = [](const Account& account) { return !account.lost && account.has_room(); };
  if (waiting_.empty() || std::ranges::none_of(accounts_, is_open)) return std::nullopt;
  const std::vector<double> speed = speeds();
  std::vector<double> promised(accounts_.size());
  std::size_t chosen = 0;
  // A task whose best device is full waits for it, and counts there while smaller ones look for their places.
  const auto can_go = [&](const Job& job) {
    double soonest = std::numeric_limits<double>::infinity();
    for (std::size_t member = 0; member < accounts_.size(); ++member) {
      const double end = (accounts_[member].load + promised[member] + job.demand.work) / speed[member];
      if (accounts_[member].lost || end >= soonest) continue;
      soonest = end;
      chosen = member;
    }
    promised[chosen] += job.demand.work;
    return accounts_[chosen].has_room();
  };

  constexpr std::size_t depth = 256;
  Job& oldest = waiting_.oldest();
  const bool overdue = oldest.times_passed >= scheduler::max_passes * accounts_.size();
  Job* job = overdue && can_go(oldest) ? &oldest : nullptr;
  if (!job) job = waiting_.find(depth, can_go);
  if (!job) return std::nullopt;

  ++oldest.times_passed;
  waiting_.remove(*job);
  ++accounts_[chosen].tasks;
  accounts_[chosen].load += job->demand.work;
  give_second_chances();
  return Assignment{job, chosen};
}

// A device that seems slow gets no tasks, and so could never show that one bad measurement was wrong.
void Balancer::give_second_chances() {
  for (Account& account : accounts_) {
    account.passed_over = account.tasks > 0 ? 0 : account.passed_over + 1;
    if (account.passed_over < account.second_chance_at || account.measured_core_seconds == 0) continue;
    account.measured_work = account.measured_core_seconds = 0;
    account.second_chance_at *= 4;
  }
}

Job* Balancer::take_stranded() {
  if (!all_lost() || waiting_.empty()) return nullptr;
  Job& job = waiting_.oldest();
  waiting_.remove(job);
  return &job;
}

}  // namespace yoke::pool
