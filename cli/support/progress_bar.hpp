#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace yoke::cli {

/// One line on standard error, if that is a terminal. It appears only when a run takes a while, and leaves no trace.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Cheap enough to ask for every step.
  bool due() const { return active_ && Clock::now() >= next_drawing_; }
  /// Without `fraction` there is no bar, only the time and `detail`.
  void draw(std::optional<double> fraction, std::string_view detail);
  /// Frees the line for other output, until the next `draw`.
  void clear();

  double elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  bool active_;
  bool visible_ = false;
  double shown_fraction_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(250);
};

}  // namespace yoke::cli
