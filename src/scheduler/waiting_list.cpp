#include "scheduler/waiting_list.hpp"

namespace yoke::scheduler {

bool WaitingList::Before::operator()(const Job* a, const Job* b) const {
  if (a->demand.priority != b->demand.priority) return a->demand.priority > b->demand.priority;
  if (policy != Policy::fifo && a->demand.work != b->demand.work) {
    return (a->demand.work > b->demand.work) == (policy == Policy::big_first);
  }
  return a->arrival < b->arrival;
}

// A flood of equal tasks joins at the end and leaves at the front, so both are tried before a search.

void WaitingList::add(Job& job) {
  job.arrival = arrivals_++;
  job.times_passed = 0;
  jobs_.insert(jobs_.end(), &job);
  job.older = youngest_;
  job.younger = nullptr;
  (youngest_ ? youngest_->younger : oldest_) = &job;
  youngest_ = &job;
  total_work_ += job.demand.work;
}

void WaitingList::remove(Job& job) {
  jobs_.erase(&first() == &job ? jobs_.begin() : jobs_.find(&job));
  (job.older ? job.older->younger : oldest_) = job.younger;
  (job.younger ? job.younger->older : youngest_) = job.older;
  total_work_ = empty() ? 0 : total_work_ - job.demand.work;  // sheds rounding errors
}

}  // namespace yoke::scheduler
