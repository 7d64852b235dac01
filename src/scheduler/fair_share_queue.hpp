#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "scheduler/tenant_state.hpp"

namespace yoke::scheduler {

/// Orders the tenants so that those which compete for cores get equal core time.
///
/// Each tenant has a virtual runtime: the core time that it has used beyond the least served of the competing tenants.
/// The tenant with the lowest goes next. Using cores that no other tenant wants costs nothing, and idling earns no
/// credit. So a new tenant goes next, but cannot starve the others.
class FairShareQueue {
 public:
  /// Adds a tenant that has a new task. It drops out again once it has no tasks and its virtual runtime is zero.
  void join(TenantState& tenant);
  void leave(const TenantState& tenant) { std::erase(tenants_, &tenant); }

  /// Charges each tenant for the cores that it has held since the last call.
  void advance_to(double seconds);
  void launched(TenantState& tenant) { tenant.last_launch = ++launches_; }

  static bool goes_before(const TenantState* a, const TenantState* b);
  std::span<TenantState* const> tenants() const { return tenants_; }
  unsigned active() const { return count(&TenantState::active); }
  unsigned wanting_cores() const { return count(&TenantState::wants_cores); }

  /// Calls `visit` on each tenant that wants cores, least served first, until `visit` returns true.
  template <class Visit>
  void visit_in_order(const Visit& visit) {
    const auto end =
        std::partition(tenants_.begin(), tenants_.end(), [](TenantState* tenant) { return tenant->wants_cores(); });
    for (auto next = tenants_.begin(); next != end; ++next) {
      std::iter_swap(next, std::min_element(next, end, goes_before));
      if (visit(**next)) return;
    }
  }

 private:
  unsigned count(bool (TenantState::*predicate)() const) const {
    return static_cast<unsigned>(std::ranges::count_if(tenants_, predicate));
  }

  std::vector<TenantState*> tenants_;
  double seconds_ = 0;
  std::uint64_t launches_ = 0;
};

}  // namespace yoke::scheduler
