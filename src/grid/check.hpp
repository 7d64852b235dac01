#pragma once

#include <map>
#include <vector>

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// A loop run serially on copies of its whole arrays, which every rank gets. Both steps throw `TaskFailed` on all
/// ranks.
class Rehearsal {
 public:
  /// Before the loop itself. Refuses the first access that its device could not serve, or would serve with a stale
  /// value.
  Rehearsal(const LoopOptions& loop, const Program& program);
  /// After it. Refuses the first element that differs by more than rounding.
  void compare() const;

  /// With the periodic shadows that the array would have on one device.
  struct Copy {
    Box4 box;
    std::vector<std::byte> before;
    std::vector<std::byte> after;
  };

 private:
  void rehearse();

  const LoopOptions& loop_;
  const Program& program_;
  std::map<const Storage*, Copy> copies_;
};

}  // namespace yoke::grid::detail
