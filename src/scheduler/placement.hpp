#pragma once

#include <limits>
#include <span>
#include <vector>

#include "yoke/device.hpp"

namespace yoke::scheduler {

/// A tree that shows how a device's cores are grouped into sockets, caches and physical cores. Each leaf is one "core",
/// which here means a hardware thread. Cores are numbered from 0 in the order of the leaves.
struct Topology {
  std::vector<Topology> children;

  static Topology flat(unsigned cores) { return {std::vector<Topology>(cores)}; }
};

inline constexpr unsigned no_core = std::numeric_limits<unsigned>::max();

/// Assigns disjoint sets of cores to teams. The cores of one team are close together, so that they share caches and
/// memory channels. Different teams are spread over the machine, so that they don't compete for those, unless the
/// pinning is `compact`.
class Placement {
 public:
  explicit Placement(const Topology& topology, Pinning pinning = Pinning::scatter_compact);

  unsigned cores() const { return static_cast<unsigned>(leaves_.size()); }
  unsigned free_cores() const { return free_cores_; }

  /// Takes `count` free cores for a team, and returns the first, which is the team's leader. Among equally good choices
  /// it picks the one that contains the core `preferred`.
  unsigned take(unsigned count, unsigned preferred = no_core);
  /// Returns a team's cores, leader first. The span is safe to read without a lock until the team is released.
  std::span<const unsigned> team(unsigned leader) const { return teams_[leader]; }
  void release(unsigned leader);

 private:
  /// One node of the topology, with its count of free cores. `children` and `parent` are indices into `domains_`.
  struct Domain {
    std::vector<unsigned> children;
    unsigned parent = 0;
    unsigned first_core = 0;
    unsigned capacity = 0;
    unsigned free = 0;

    bool holds(unsigned core) const { return core >= first_core && core - first_core < capacity; }
  };

  unsigned add_domain(const Topology& topology, unsigned parent);
  void take_from(Domain& domain, unsigned count, unsigned preferred);
  Domain& best_child(const Domain& domain, unsigned count, unsigned preferred);
  void apply_pending_release();

  unsigned free_cores_ = 0;
  /// The leader of the last team released, whose cores the domains do not count as free yet. On a full machine those
  /// cores are the only choice for the next team, so the domains often need no update at all.
  unsigned pending_release_ = no_core;
  bool scatters_;
  std::vector<Domain> domains_;               // the first is the whole machine
  std::vector<unsigned> leaves_;              // the domain of each core
  std::vector<std::vector<unsigned>> teams_;  // indexed by leader
  std::vector<unsigned> taken_;
};

}  // namespace yoke::scheduler
