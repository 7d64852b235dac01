#pragma once

#include <functional>
#include <map>
#include <vector>

#include "yoke/grid/detail/program.hpp"

namespace yoke::grid::detail {

/// Implements `Loop::checked`. Every rank runs the loop serially on host copies of the whole arrays, and later compares
/// the results with those of the devices. The constructor and `compare` throw `TaskFailed` on all ranks together.
class SerialCheck {
 public:
  using MoveTo = std::function<void(const Point4& point)>;
  /// Runs all points on the copies. It must call `move_to` before each point.
  using Run = std::function<void(std::span<ArrayDescriptor> descriptors, const MoveTo& move_to)>;

  /// Does the serial run, which must come before the real loop. Throws at the first access to an element that the
  /// point's device does not hold, or holds with a stale value.
  SerialCheck(const LoopOptions& loop, std::span<const ArgumentUse> uses, const Run& run);
  /// Call this after the real loop. Throws at the first element that differs by more than rounding errors.
  void compare() const;

  /// A whole array on the host, before and after the serial run. `box` includes the periodic shadows that the array
  /// would have on a single device.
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
