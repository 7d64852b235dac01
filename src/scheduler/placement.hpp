#pragma once

#include <limits>
#include <span>
#include <vector>

#include "yoke/device.hpp"

namespace yoke::scheduler {

/// How a device's cores nest in sockets, caches and physical cores. Each leaf is one core, which here means a hardware
/// thread; cores are numbered from 0 in the order of the leaves.
struct Topology {
  std::vector<Topology> parts;

  static Topology flat(unsigned cores) { return {std::vector<Topology>(cores)}; }
};

inline constexpr unsigned no_core = std::numeric_limits<unsigned>::max();

/// Hands out disjoint sets of cores. Each is compact, so that its members share caches and memory channels. Unless the
/// pinning is `compact`, the sets are scattered over the machine, so that they don't compete for those.
class Placement {
 public:
  explicit Placement(const Topology& topology, Pinning pinning = Pinning::scatter_compact);

  unsigned cores() const { return static_cast<unsigned>(leaves_.size()); }
  unsigned free_cores() const { return free_cores_; }

  /// Takes `count` of the free cores, and returns the first: the team's leader. Among equally good places it picks the
  /// one that holds `preferred`.
  unsigned take(unsigned count, unsigned preferred = no_core);
  /// The leader comes first. The span is safe to read, with no lock, until the team is given back.
  std::span<const unsigned> team(unsigned leader) const { return teams_[leader]; }
  void give_back(unsigned leader);

 private:
  struct Domain {
    std::vector<unsigned> parts;
    unsigned parent = 0;
    unsigned first_core = 0;
    unsigned capacity = 0;
    unsigned free = 0;

    bool holds(unsigned core) const { return core >= first_core && core - first_core < capacity; }
  };

  unsigned add_domain(const Topology& topology, unsigned parent);
  void take_from(Domain& domain, unsigned count, unsigned preferred);
  Domain& best_part(const Domain& domain, unsigned count, unsigned preferred);
  void settle_returned_team();

  unsigned free_cores_ = 0;
  /// On a full machine the team that came back is the only choice for the next, so the domains hear of it only if
  /// needed.
  unsigned returned_leader_ = no_core;
  bool scatters_;
  std::vector<Domain> domains_;  // the whole machine first
  std::vector<unsigned> leaves_;
  std::vector<std::vector<unsigned>> teams_;  // by leader
  std::vector<unsigned> taken_;
};

}  // namespace yoke::scheduler
