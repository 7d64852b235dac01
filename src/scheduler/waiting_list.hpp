#pragma once

#include <memory_resource>
#include <set>

#include "scheduler/job.hpp"
#include "yoke/device.hpp"

namespace yoke::scheduler {

/// Jobs in a policy's order, and by age.
class WaitingList {
 public:
  explicit WaitingList(Policy policy) : jobs_(Before{policy}, &nodes_) {}

  void add(Job& job);
  void remove(Job& job);

  bool empty() const { return jobs_.empty(); }
  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }
  Job& first() const { return **jobs_.begin(); }
  Job& oldest() const { return *oldest_; }

  std::size_t size() const { return jobs_.size(); }
  double total_work() const { return total_work_; }

 private:
  struct Before {
    Policy policy;
    bool operator()(const Job* a, const Job* b) const;
  };

  std::pmr::unsynchronized_pool_resource nodes_;
  std::pmr::set<Job*, Before> jobs_;
  Job* oldest_ = nullptr;
  Job* youngest_ = nullptr;
  std::uint64_t arrivals_ = 0;
  double total_work_ = 0;
};

}  // namespace yoke::scheduler
