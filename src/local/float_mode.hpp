#pragma once

#include <cfenv>

namespace yoke::local {

/// Sets this thread's floating-point mode (rounding, traps and subnormals), and restores the old one on destruction.
class FloatModeScope {
 public:
  explicit FloatModeScope(const femode_t* mode) {
    fegetmode(&before_);
    fesetmode(mode);
  }
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;
  ~FloatModeScope() { fesetmode(&before_); }

 private:
  femode_t before_{};
};

}  // namespace yoke::local
