#pragma once

#include <functional>
#include <map>
#include <vector>

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// A loop run serially on copies of its whole arrays, which every rank gets. Both steps throw `TaskFailed` on all
/// ranks.
class SerialCheck {
 public:
  using MoveTo = std::function<void(const Point4& point)>;
  /// Runs all points on the copies, saying before each which one it is.
  using Run = std::function<void(std::span<ArrayDescriptor> descriptors, const MoveTo& move_to)>;

  /// Before the loop itself. Refuses the first access that its device could not serve, or would serve with a stale
  /// value.
  SerialCheck(const LoopOptions& loop, std::span<const ArgumentUse> uses, const Run& run);
  /// After it. Refuses the first element that differs by more than rounding.
  void compare() const;

  /// With the periodic shadows that the array would have on one device.
  struct HostCopy {
    Box4 box;
    std::vector<std::byte> before;
    std::vector<std::byte> after;
  };

 private:
  void run_serially(const Run& run);

  const LoopOptions& loop_;
  std::span<const ArgumentUse> uses_;
  std::map<const ArrayStorage*, HostCopy> copies_;
};

}  // namespace yoke::grid::detail
