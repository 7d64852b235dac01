#include "scheduler/waiting_list.hpp"

namespace yoke::scheduler {

bool WaitingList::Before::operator()(const Job* a, const Job* b) const {
  if (a->demand.priority != b->demand.priority) return a->demand.priority > b->demand.priority;
  if (policy != Policy::fifo && a->demand.work != b->demand.work) {
    return (a->demand.work > b->demand.work) == (policy == Policy::big_first);
  }
  return a->arrival < b->arrival;
}

template <Job::Links Job::*Member>
void WaitingList::List<Member>::push_back(Job& job) {
  job.*Member = {tail, nullptr};
  (tail ? (tail->*Member).next : head) = &job;
  tail = &job;
}

template <Job::Links Job::*Member>
void WaitingList::List<Member>::erase(const Job& job) {
  // The head's `previous` link is never read, so it is left stale. Removing the head then need not fetch the next job
  // from another core's cache.
  const Job::Links links = job.*Member;
  if (&job == head) {
    head = links.next;
    if (!head) tail = nullptr;
    return;
  }
  (links.previous->*Member).next = links.next;
  (links.next ? (links.next->*Member).previous : tail) = links.previous;
}

void WaitingList::add(Job& job) {
  job.arrival = arrivals_++;
  job.times_overtaken = 0;
  job.listed_in_order = in_order_.tail == nullptr || out_of_order_.key_comp()(in_order_.tail, &job);
  if (job.listed_in_order) {
    in_order_.push_back(job);
  } else {
    out_of_order_.insert(&job);
  }
  by_age_.push_back(job);
  ++size_;
  total_work_ += job.demand.work;
}

void WaitingList::remove(Job& job) {
  if (job.listed_in_order) {
    in_order_.erase(job);
  } else {
    out_of_order_.erase(&job);
  }
  by_age_.erase(job);
  total_work_ = --size_ == 0 ? 0 : total_work_ - job.demand.work;  // the reset discards rounding errors
}

}  // namespace yoke::scheduler
