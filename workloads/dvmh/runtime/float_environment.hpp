#pragma once

#include <atomic>
#include <cfenv>

namespace yoke::dvmh {

/// Carries the program's rounding, underflow and halting modes to the threads that run a loop, and the exceptions that
/// they raise back to it. The program's thread creates and destroys it.
class FloatEnvironment {
 public:
  FloatEnvironment() { fegetmode(&mode_); }
  FloatEnvironment(const FloatEnvironment&) = delete;
  FloatEnvironment& operator=(const FloatEnvironment&) = delete;
  ~FloatEnvironment() {
    if (raised_ != 0) fesetexcept(raised_);
  }

  template <class Call>
  void run(const Call& call) const {
    femode_t own;
    fegetmode(&own);
    fesetmode(&mode_);
    const auto new_flags = [&] { return std::fetestexcept(FE_ALL_EXCEPT & ~earlier_); };
    if (const int stale = new_flags(); stale != 0) std::feclearexcept(stale);
    call();
    if (const int flags = new_flags(); flags != 0) raised_ |= flags;
    fesetmode(&own);
  }

 private:
  femode_t mode_;
  int earlier_ = std::fetestexcept(FE_ALL_EXCEPT);
  mutable std::atomic<int> raised_ = 0;
};

}  // namespace yoke::dvmh
