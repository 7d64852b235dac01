// Draws the chains' energy traces as an SVG file.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/svg.hpp"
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

  std::string svg = svg_grid(x_axis, y_axis, title, "MD steps after the warm-up");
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
  std::string svg = svg_start(page_width, (has_water ? 2 : 1) * panel_height);
  svg += panel(report, &TracePoint::potential_energy, "Potential energy, kcal/mol", 0);
  if (has_water) svg += panel(report, &TracePoint::solute_water_energy, "Solute-water energy, kcal/mol", panel_height);
  sink(svg + legend(report) + "</svg>\n");
}

}  // namespace yoke::solvate
