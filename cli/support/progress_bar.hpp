#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace yoke::cli {

/// Shows progress on one line of standard error, if that is a terminal. It appears only once a run has taken a while,
/// and is erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Whether it is time to call `draw`. This is cheap enough to call at every step.
  bool due() const { return active_ && Clock::now() >= next_drawing_; }
  /// Draws the line. Without a `fraction` it shows only the elapsed time and `detail`.
  void draw(std::optional<double> fraction, std::string_view detail);
  /// Erases the line until the next `draw`, so that other output can use it.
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
