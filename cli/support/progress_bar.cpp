#include "support/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace yoke::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : active_(wanted && isatty(STDERR_FILENO) == 1) {}

void ProgressBar::draw(std::optional<double> fraction, std::string_view detail) {
  constexpr std::size_t bar_columns = 24;
  std::string line = clock_time(elapsed_seconds());
  if (fraction) {
    shown_fraction_ = std::clamp(*fraction, shown_fraction_, 1.0);  // the bar never moves backwards
    const std::string filled(static_cast<std::size_t>(shown_fraction_ * bar_columns), '#');
    line = fmt::format("[{:.<{}}] {:3}%  {}", filled, bar_columns, static_cast<int>(100 * shown_fraction_), line);
    if (shown_fraction_ >= 0.01) line += ", " + clock_time(elapsed_seconds() * (1 / shown_fraction_ - 1)) + " left";
  }
  // The line is cut to the terminal's width, because a wrapped line could not be erased.
  std::cerr << fmt::format("{}{:.{}}", erase_line, fmt::format("{}  {}", line, detail), terminal_columns() - 1);
  visible_ = true;
  next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
}

void ProgressBar::clear() {
  if (std::exchange(visible_, false)) std::cerr << erase_line;
}

}  // namespace yoke::cli
