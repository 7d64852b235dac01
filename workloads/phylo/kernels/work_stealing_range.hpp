#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "yoke/team.hpp"

namespace yoke::phylo::kernels {

/// Distributes the indices from 0 to `count - 1` over a team. Each member starts on the same subrange every time,
/// whose data its cache may still hold. Then it steals from members that are slower, or have not woken yet.
class WorkStealingRange {
 public:
  WorkStealingRange(std::size_t count, unsigned members) : subranges_(members) {
    for (std::size_t member = 0; member < members; ++member) {
      subranges_[member].next.store(count * member / members, std::memory_order_relaxed);
      subranges_[member].end = count * (member + 1) / members;
    }
  }

  /// Calls `run(index)` until no index is left to claim; other members may still be running theirs. Cancellation is
  /// checked only before claiming, so every index that was claimed is run.
  template <class Run>
  void run_all(const Team& team, unsigned member, const Run& run) {
    for (std::size_t offset = 0; offset < subranges_.size(); ++offset) {
      for (Subrange& subrange = subranges_[(member + offset) % subranges_.size()]; subrange.next < subrange.end;) {
        team.throw_if_cancelled();
        if (const std::size_t index = subrange.next++; index < subrange.end) run(index);
      }
    }
  }

 private:
  struct alignas(64) Subrange {
    std::atomic<std::size_t> next;
    std::size_t end = 0;
  };

  std::vector<Subrange> subranges_;
};

}  // namespace yoke::phylo::kernels
