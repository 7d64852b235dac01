// Draws how a hydration free energy converged, and how its states overlap, as an SVG file.

#include "io/svg.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

constexpr double plot_top = 45;
constexpr double plot_size = 384;

std::string convergence_panel(const HydrationReport& report) {
  double low = report.free_energy.mean;
  double high = low;
  for (const auto& [nanoseconds, energy] : report.convergence) {
    low = std::min(low, energy.mean - energy.error);
    high = std::max(high, energy.mean + energy.error);
  }
  const Axis x_axis(0, report.nanoseconds, 70, 500);
  const Axis y_axis(low, high, plot_top + plot_size, plot_top);
  std::string svg =
      svg_grid(x_axis, y_axis, "Hydration free energy and its standard error, kcal/mol", "Nanoseconds of all chains");
  const auto corner = [&](const ConvergencePoint& point, double errors) {
    return fmt::format("{:.1f},{:.1f} ", x_axis.position_of(point.nanoseconds),
                       y_axis.position_of(point.free_energy.mean + errors * point.free_energy.error));
  };
  std::string band;
  std::string line;
  for (const ConvergencePoint& point : report.convergence) {
    band.insert(0, corner(point, -1)).append(corner(point, 1));
    line += corner(point, 0);
  }
  return svg + fmt::format(
                   "<polygon fill='#0072b2' fill-opacity='0.2' points='{}'/>\n"
                   "<polyline fill='none' stroke='#0072b2' stroke-width='2' points='{}'/>\n",
                   band, line);
}

std::string overlap_panel(const HydrationReport& report) {
  constexpr double left = 580;
  const double cell = plot_size / static_cast<double>(std::max<std::size_t>(report.overlap.size(), 1));
  std::string svg =
      svg_label(left, plot_top - 13, "start", "Overlap of the states, percent") +
      svg_label(left + plot_size / 2, plot_top + plot_size + 38, "middle", "State, from coupled to decoupled") +
      "<g font-size='11'>\n";
  for (std::size_t row = 0; row < report.overlap.size(); ++row) {
    const double offset = static_cast<double>(row) * cell;
    svg += svg_label(left - 6, plot_top + offset + cell / 2 + 4, "end", std::to_string(row + 1)) +
           svg_label(left + offset + cell / 2, plot_top + plot_size + 18, "middle", std::to_string(row + 1));
    double x = left;
    for (const double overlap : report.overlap[row]) {
      svg += fmt::format(
          "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='#56b4e9' fill-opacity='{:.2f}' "
          "stroke='#eee'/>\n",
          x, plot_top + offset, cell, cell, std::min(2 * overlap, 1.0));
      if (overlap >= 0.005)
        svg +=
            svg_label(x + cell / 2, plot_top + offset + cell / 2 + 4, "middle", fmt::format("{:.0f}", 100 * overlap));
      x += cell;
    }
  }
  return svg + "</g>\n";
}

}  // namespace

void write_plot(const HydrationReport& report, const Sink& sink) {
  sink(svg_start(990, plot_top + plot_size + 55) + convergence_panel(report) + overlap_panel(report) + "</svg>\n");
}

}  // namespace yoke::solvate
