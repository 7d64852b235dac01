#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "scheduler/job.hpp"
#include "yoke/device.hpp"

namespace yoke::scheduler {

/// Holds waiting jobs in two orders: that of a scheduling policy, and by age.
///
/// Most jobs arrive already in the policy's order, as a long run of equal jobs does. Those go on a linked list, which
/// touches little memory. Only the others go into a tree, and reading the jobs in order merges the two.
class WaitingList {
 public:
  explicit WaitingList(Policy policy) : out_of_order_(Before{policy}) {}

  void add(Job& job);
  void remove(Job& job);

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  double total_work() const { return total_work_; }

  Job& oldest() const { return *by_age_.head; }
  /// Returns the job that is first in the policy's order.
  Job& first() const {
    return *(goes_before(out_of_order_.begin(), in_order_.head) ? *out_of_order_.begin() : in_order_.head);
  }

  /// Searches the first `count` jobs in the policy's order, and returns the first that `matches`, or null.
  template <class Predicate>
  Job* find(std::size_t count, const Predicate& matches) const {
    Job* listed = in_order_.head;
    auto in_tree = out_of_order_.begin();
    for (count = std::min(count, size_); count > 0; --count) {
      Job* job = goes_before(in_tree, listed) ? *in_tree++ : std::exchange(listed, listed->in_order.next);
      if (matches(*job)) return job;
    }
    return nullptr;
  }

 private:
  /// Orders jobs by priority, then by work as the policy says, then by arrival.
  struct Before {
    Policy policy;
    bool operator()(const Job* a, const Job* b) const;
  };

  /// An intrusive doubly linked list that uses the links in `Member`.
  template <Job::Links Job::*Member>
  struct List {
    void push_back(Job& job);
    void erase(const Job& job);

    Job* head = nullptr;
    Job* tail = nullptr;
  };

  using Tree = std::set<Job*, Before>;

  /// Returns whether the tree's job goes before the list's. Either may be exhausted, but not both.
  bool goes_before(Tree::const_iterator in_tree, const Job* listed) const {
    return in_tree != out_of_order_.end() && (listed == nullptr || out_of_order_.key_comp()(*in_tree, listed));
  }

  List<&Job::by_age> by_age_;
  List<&Job::in_order> in_order_;
  std::size_t size_ = 0;
  std::uint64_t arrivals_ = 0;
  double total_work_ = 0;
  Tree out_of_order_;
};

}  // namespace yoke::scheduler
