#include "scheduler/fair_share_queue.hpp"

#include <limits>
#include <utility>

namespace yoke::scheduler {

void FairShareQueue::join(TenantState& tenant) {
  if (!std::exchange(tenant.in_fair_queue, true)) tenants_.push_back(&tenant);
}

void FairShareQueue::advance_to(double seconds) {
  const double elapsed = seconds - std::exchange(seconds_, seconds);
  unsigned max_cores_held = 0;
  for (const TenantState* tenant : tenants_) max_cores_held = std::max(max_cores_held, tenant->cores_held);
  double min_runtime = std::numeric_limits<double>::infinity();
  for (TenantState* tenant : tenants_) {
    tenant->virtual_runtime += elapsed * tenant->cores_held;
    // A tenant that is at its core quota wants no more cores. If no other holds more, it is still catching up, so it
    // counts as competing.
    const bool competes = (tenant->wants_cores() && !tenant->skipped_turn) || tenant->suspended > 0 ||
                          tenant->cores_held == max_cores_held;
    if (competes) min_runtime = std::min(min_runtime, tenant->virtual_runtime);
  }
  std::erase_if(tenants_, [min_runtime](TenantState* tenant) {
    tenant->virtual_runtime = std::max(0.0, tenant->virtual_runtime - min_runtime);
    tenant->in_fair_queue = tenant->active() || tenant->virtual_runtime > 0;
    return !tenant->in_fair_queue;
  });
}

bool FairShareQueue::goes_before(const TenantState* a, const TenantState* b) {
  // Charge held cores a little in advance. Otherwise one tenant would get all the cores that become free at one moment.
  constexpr double advance_seconds = 1e-3;
  const auto rank = [](const TenantState* tenant) {
    return std::pair(tenant->virtual_runtime + advance_seconds * tenant->cores_held, tenant->last_launch);
  };
  return rank(a) < rank(b);
}

}  // namespace yoke::scheduler
