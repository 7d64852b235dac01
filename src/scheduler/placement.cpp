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
  if (topology.parts.size() == 1) return add_domain(topology.parts.front(), parent);
  const auto index = static_cast<unsigned>(domains_.size());
  domains_.push_back({.parent = parent, .first_core = static_cast<unsigned>(leaves_.size())});
  if (topology.parts.empty()) leaves_.push_back(index);
  for (const Topology& part : topology.parts) {
    const unsigned added = add_domain(part, index);
    domains_[index].parts.push_back(added);
  }
  Domain& domain = domains_[index];
  domain.capacity = domain.free = static_cast<unsigned>(leaves_.size()) - domain.first_core;
  return index;
}

unsigned Placement::take(unsigned count, unsigned preferred) {
  assert(count >= 1 && count <= free_cores());
  free_cores_ -= count;
  if (free_cores_ == 0 && returned_leader_ != no_core && teams_[returned_leader_].size() == count) {
    return std::exchange(returned_leader_, no_core);
  }
  settle_returned_team();
  taken_.clear();

  take_from(domains_.front(), count, preferred);
  if (teams_[taken_.front()] != taken_) teams_[taken_.front()] = taken_;
  return taken_.front();
}

void Placement::take_from(Domain& domain, unsigned count, unsigned preferred) {
  domain.free -= count;
  if (domain.parts.empty()) {
    taken_.push_back(domain.first_core);
    return;
  }
  while (count > 0) {
    Domain& part = best_part(domain, count, preferred);
    const unsigned portion = std::min(count, part.free);
    take_from(part, portion, preferred);
    count -= portion;
  }
}

Placement::Domain& Placement::best_part(const Domain& domain, unsigned count, unsigned preferred) {
  // Compact: as much of the team as possible. Scattered: then the emptiest part.
  const auto better = [&](const Domain& a, const Domain& b) {
    if (std::min(a.free, count) != std::min(b.free, count)) return a.free > b.free;
    if (!scatters_) return false;
    const std::uint64_t a_emptiness = std::uint64_t{a.free} * b.capacity;
    const std::uint64_t b_emptiness = std::uint64_t{b.free} * a.capacity;
    return a_emptiness != b_emptiness ? a_emptiness > b_emptiness : a.holds(preferred);
  };
  Domain* best = &domains_[domain.parts.front()];
  for (const unsigned part : domain.parts) {
    if (better(domains_[part], *best)) best = &domains_[part];
  }
  return *best;
}

void Placement::give_back(unsigned leader) {
  settle_returned_team();
  returned_leader_ = leader;
  free_cores_ += static_cast<unsigned>(teams_[leader].size());
}

void Placement::settle_returned_team() {
  if (returned_leader_ == no_core) return;
  for (const unsigned core : teams_[std::exchange(returned_leader_, no_core)]) {
    for (unsigned index = leaves_[core]; index != 0; index = domains_[index].parent) ++domains_[index].free;
    ++domains_.front().free;
  }
}

}  // namespace yoke::scheduler
