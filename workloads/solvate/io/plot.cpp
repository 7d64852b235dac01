// Draws the chains' energy traces as an SVG file.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

constexpr double page_width = 900;
constexpr double panel_height = 290;
constexpr double left_margin = 80;
constexpr double legend_width = 130;
constexpr std::size_t max_traces = 64;
/// The colour-blind-safe palette of Okabe and Ito, with grey in place of its faint yellow.
constexpr std::array<std::string_view, 8> line_colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                       "#56b4e9", "#d55e00", "#000000", "#999999"};

/// Maps values to positions on the page, and puts ticks at round numbers.
struct Axis {
  Axis(double low, double high, double page_from, double page_to) : from(page_from), to(page_to) {
    if (!(high - low > 1e-6 * std::max(std::fabs(low), 1.0))) {
      low = std::isfinite(low) ? low : 0;
      high = low + std::max(1e-3 * std::fabs(low), 1.0);
    }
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

std::string svg_label(double x, double y, std::string_view anchor, std::string_view words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor, words);
}

std::string svg_rule(double x1, double y1, double x2, double y2, std::string_view colour) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2, colour);
}

/// Each conformer has a colour. If there is only one conformer, each chain has a colour instead.
std::size_t colour_count(const Report& report) {
  return report.conformers.size() > 1 ? report.conformers.size() : report.traces.size();
}

std::string panel(const Report& report, double TracePoint::*quantity, std::string_view title, double top) {
  const auto traces = std::span(report.traces).first(std::min(report.traces.size(), max_traces));
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double last_step = 0;
  for (const std::vector<TracePoint>& trace : traces) {
    for (const TracePoint& point : trace) {
      low = std::min(low, point.*quantity);
      high = std::max(high, point.*quantity);
      last_step = std::max(last_step, point.step);
    }
  }
  const Axis x_axis(0, last_step, left_margin, page_width - legend_width - 20);
  const Axis y_axis(low, high, top + panel_height - 50, top + 35);

  std::string svg = svg_label(left_margin, top + 22, "start", title);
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
  svg += svg_label((x_axis.from + x_axis.to) / 2, y_axis.from + 38, "middle", "MD steps after the warm-up");
  for (std::size_t chain = 0; chain < traces.size(); ++chain) {
    svg += fmt::format("<polyline fill='none' stroke='{}' stroke-opacity='0.7' points='",
                       line_colours[chain % colour_count(report) % line_colours.size()]);
    for (const TracePoint& point : traces[chain]) {
      svg += fmt::format("{:.1f},{:.1f} ", x_axis.position_of(point.step), y_axis.position_of(point.*quantity));
    }
    svg += "'/>\n";
  }
  return svg;
}

std::string legend(const Report& report) {
  constexpr double x = page_width - legend_width;
  std::string svg;
  double y = 40;
  for (std::size_t index = 0; index < std::min(colour_count(report), line_colours.size()); ++index, y += 18) {
    svg += svg_rule(x, y, x + 16, y, line_colours[index]) +
           svg_label(x + 22, y + 4, "start",
                     fmt::format("{} {}", report.conformers.size() > 1 ? "conformer" : "chain", index + 1));
  }
  if (colour_count(report) > line_colours.size()) svg += svg_label(x, y + 4, "start", "and so on, in turn");
  if (report.traces.size() > max_traces)
    svg += svg_label(x, y + 22, "start", fmt::format("first {} chains", max_traces));
  return svg;
}

}  // namespace

void write_plot(const Report& report, const Sink& sink) {
  const bool has_water = report.overall.solute_water_energy.mean.value_or(0) != 0;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='13'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      page_width, (has_water ? 2 : 1) * panel_height);
  svg += panel(report, &TracePoint::potential_energy, "Potential energy, kcal/mol", 0);
  if (has_water) svg += panel(report, &TracePoint::solute_water_energy, "Solute-water energy, kcal/mol", panel_height);
  sink(svg + legend(report) + "</svg>\n");
}

}  // namespace yoke::solvate
