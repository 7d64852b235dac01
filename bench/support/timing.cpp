#include "support/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace yoke::bench {
namespace {

std::string latest_heading;
std::vector<ReportedFigure> reported_figures;

}  // namespace

Figure Figure::of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t quarter = samples.size() / 4;
  const double median = samples[samples.size() / 2];
  return {median, median > 0 ? (samples[samples.size() - 1 - quarter] - samples[quarter]) / 2 / median : 0};
}

std::vector<Timing> time_cases(std::span<const BenchCase> cases, const Answer& expected, int rounds) {
  std::vector<Timing> timings(cases.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const RunResult result = cases[i].run();
      if (result.answer != expected) throw std::runtime_error(cases[i].name + " gave a wrong answer");
      timings[i].name = cases[i].name;
      timings[i].seconds.push_back(result.seconds);
      timings[i].peak_megabytes = std::max(timings[i].peak_megabytes, result.peak_megabytes);
    }
  }
  return timings;
}

double ratio(std::span<const double> numerators, std::span<const double> denominators) {
  std::vector<double> ratios(numerators.size());
  std::ranges::transform(numerators, denominators, ratios.begin(), std::divides());
  return Figure::of(ratios).median;
}

BenchCase fastest_correct(std::span<const BenchCase> candidates, const Answer& expected, int rounds) {
  const BenchCase* fastest = nullptr;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const BenchCase& candidate : candidates) {
    for (int round = 0; round < rounds; ++round) {
      const RunResult result = candidate.run();
      if (result.answer != expected) {
        fmt::print("  {:56} gives wrong scores\n", candidate.name);
        break;
      }
      if (result.seconds > 1.5 * best_seconds) break;
      if (result.seconds > best_seconds) continue;
      best_seconds = result.seconds;
      fastest = &candidate;
    }
  }
  if (!fastest) throw std::runtime_error("no candidate gave the right answer");
  return *fastest;
}

std::vector<ReportedFigure> take_reported_figures() { return std::exchange(reported_figures, {}); }

void print_heading(std::string_view title) {
  latest_heading = title;
  fmt::print("\n{}\n", title);
  std::fflush(stdout);
}

void print_figure(std::string_view name, Figure figure, std::string_view unit, std::string_view remark) {
  reported_figures.push_back({latest_heading, std::string(name), figure, std::string(unit)});
  const std::string spread = figure.spread > 0 ? fmt::format("±{:2.0f}%", 100 * figure.spread) : "    ";
  fmt::print("  {:56} {:9.3f} {:4} {}{}\n", name, figure.median, unit, spread, remark);
}

void print_timing(const Timing& timing, double cells) {
  const Figure seconds = Figure::of(timing.seconds);
  std::string remark = fmt::format(" {:7.1f} G cells/s", cells / 1e9 / seconds.median);
  if (timing.peak_megabytes > 0) remark += fmt::format(" {:6.0f} MB", timing.peak_megabytes);
  print_figure(timing.name, in_milliseconds(timing), "ms", remark);
}

void print_target_check(std::string_view what, double value, std::string_view unit, Bound bound, double target) {
  const bool met = bound == Bound::at_least ? value >= target : value <= target;
  reported_figures.push_back({latest_heading, std::string(what), {value}, std::string(unit), target, met});
  fmt::print("  => {}: {:.3g}{} (target: at {} {}{}; {})\n", what, value, unit,
             bound == Bound::at_least ? "least" : "most", target, unit, met ? "met" : "MISSED");
}

}  // namespace yoke::bench
