#pragma once

// The parts that plots are made of.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace yoke::solvate {

/// Maps values to positions on the page, and puts ticks at round numbers.
struct Axis {
  Axis(double low, double high, double page_from, double page_to) : from(page_from), to(page_to) {
    constexpr double limit = 1e300;  // which keeps the range finite
    low = std::fabs(low) < limit ? low : 0;
    high = std::min(high, limit);
    if (!(high - low > 1e-6 * std::max(std::fabs(low), 1.0))) high = low + std::max(1e-3 * std::fabs(low), 1.0);
    tick = std::pow(10, std::floor(std::log10((high - low) / 7)));
    for (const double factor : {2.0, 2.5, 2.0}) tick *= (high - low) / tick > 7 ? factor : 1;
    first = std::floor(low / tick);
    ticks = static_cast<int>(std::ceil(high / tick) - first);
  }

  double value_of(int index) const { return (first + index) * tick; }
  double position_of(double value) const { return from + (to - from) * (value / tick - first) / ticks; }

  double from, to, tick, first;
  int ticks;
};

inline std::string svg_label(double x, double y, std::string_view anchor, std::string_view words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor, words);
}

inline std::string svg_rule(double x1, double y1, double x2, double y2, std::string_view colour) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2, colour);
}

/// Returns the start of a file, with a white page.
inline std::string svg_start(double width, double height) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='13'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      width, height);
}

/// Returns a panel's title, its grid lines and the labels of its axes.
inline std::string svg_grid(const Axis& x_axis, const Axis& y_axis, std::string_view title, std::string_view x_title) {
  std::string svg = svg_label(x_axis.from, y_axis.to - 13, "start", title);
  for (int tick = 0; tick <= y_axis.ticks; ++tick) {
    const double y = y_axis.position_of(y_axis.value_of(tick));
    svg += svg_rule(x_axis.from, y, x_axis.to, y, "#ddd") +
           svg_label(x_axis.from - 8, y + 4, "end", fmt::format("{:.10g}", y_axis.value_of(tick)));
  }
  for (int tick = 0; tick <= x_axis.ticks; ++tick) {
    const double x = x_axis.position_of(x_axis.value_of(tick));
    svg += svg_rule(x, y_axis.from, x, y_axis.to, "#ddd") +
           svg_label(x, y_axis.from + 18, "middle", fmt::format("{:.10g}", x_axis.value_of(tick)));
  }
  return svg + svg_label((x_axis.from + x_axis.to) / 2, y_axis.from + 38, "middle", x_title);
}

}  // namespace yoke::solvate
