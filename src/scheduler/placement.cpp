#include "scheduler/placement.hpp"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>

namespace yoke::scheduler {

Placement::Placement(const Topology& topology, Pinning pinning) : scatters_(pinning != Pinning::compact) {
  add_domain(topology, 0);
  teams_.resize(leaves_.size());
  free_cores_ = cores();
}

unsigned Placement::add_domain(const Topology& topology, unsigned parent) {
  if (topology.children.size() == 1) return add_domain(topology.children.front(), parent);
  const auto index = static_cast<unsigned>(domains_.size());
  domains_.push_back({.parent = parent, .first_core = static_cast<unsigned>(leaves_.size())});
  if (topology.children.empty()) leaves_.push_back(index);
  for (const Topology& child : topology.children) {
    const unsigned added = add_domain(child, index);
    domains_[index].children.push_back(added);
  }
  Domain& domain = domains_[index];
  domain.capacity = domain.free = static_cast<unsigned>(leaves_.size()) - domain.first_core;
  return index;
}

unsigned Placement::take(unsigned count, unsigned preferred) {
  assert(count >= 1 && count <= free_cores());
  free_cores_ -= count;
  if (free_cores_ == 0 && pending_release_ != no_core && teams_[pending_release_].size() == count) {
    return std::exchange(pending_release_, no_core);
  }
  apply_pending_release();
  taken_.clear();

  take_from(domains_.front(), count, preferred);
  if (teams_[taken_.front()] != taken_) teams_[taken_.front()] = taken_;
  return taken_.front();
}

void Placement::take_from(Domain& domain, unsigned count, unsigned preferred) {
  domain.free -= count;
  if (domain.children.empty()) {
    taken_.push_back(domain.first_core);
    return;
  }
  while (count > 0) {
    Domain& child = best_child(domain, count, preferred);
    const unsigned portion = std::min(count, child.free);
    take_from(child, portion, preferred);
    count -= portion;
  }
}

Placement::Domain& Placement::best_child(const Domain& domain, unsigned count, unsigned preferred) {
  // Prefer the child that can hold more of the team. When scattering, break ties by the larger fraction of free cores,
  // and then by the preferred core.
  const auto better = [&](const Domain& a, const Domain& b) {
    if (std::min(a.free, count) != std::min(b.free, count)) return a.free > b.free;
    if (!scatters_) return false;
    const std::uint64_t a_free_fraction = std::uint64_t{a.free} * b.capacity;
    const std::uint64_t b_free_fraction = std::uint64_t{b.free} * a.capacity;
    return a_free_fraction != b_free_fraction ? a_free_fraction > b_free_fraction : a.holds(preferred);
  };
  Domain* best = &domains_[domain.children.front()];
  for (const unsigned child : domain.children) {
    if (better(domains_[child], *best)) best = &domains_[child];
  }
  return *best;
}

void Placement::release(unsigned leader) {
  apply_pending_release();
  pending_release_ = leader;
  free_cores_ += static_cast<unsigned>(teams_[leader].size());
}

void Placement::apply_pending_release() {
  if (pending_release_ == no_core) return;
  for (const unsigned core : teams_[std::exchange(pending_release_, no_core)]) {
    for (unsigned index = leaves_[core]; index != 0; index = domains_[index].parent) ++domains_[index].free;
    ++domains_.front().free;
  }
}

}  // namespace yoke::scheduler
