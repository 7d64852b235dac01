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

void record_run(const std::string& name, RunResult result, Timing& timing) {
  timing.name = name;
  timing.seconds.push_back(result.seconds);
  timing.peak_megabytes = std::max(timing.peak_megabytes, result.peak_megabytes);
  timing.answer = std::move(result.answer);
}

void run_round(std::span<const BenchCase> cases, const Answer& expected, std::span<Timing> timings) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    record_run(cases[i].name, cases[i].run(), timings[i]);
    if (cases[i].is_exact && timings[i].answer != expected)
      throw std::runtime_error(cases[i].name + " gave a wrong answer");
  }
}

}  // namespace

Figure Figure::of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t quarter = samples.size() / 4;
  const double median = samples[samples.size() / 2];
  return {median, median > 0 ? (samples[samples.size() - 1 - quarter] - samples[quarter]) / 2 / median : 0};
}

std::vector<Timing> time_cases(std::span<const BenchCase> cases, const Answer& expected, int rounds) {
  std::vector<Timing> timings(cases.size());
  for (int round = 0; round < rounds; ++round) run_round(cases, expected, timings);
  return timings;
}

std::vector<Timing> time_cases_for(std::span<const BenchCase> cases, double seconds) {
  std::vector<Timing> timings(cases.size());
  record_run(cases[0].name, cases[0].run(), timings[0]);
  const Answer expected = timings[0].answer;
  if (expected.empty()) throw std::runtime_error(cases[0].name + " gave no answer");
  const double round_seconds =
      timings[0].seconds[0] + seconds_of([&] { run_round(cases.subspan(1), expected, std::span(timings).subspan(1)); });
  // Rounds are added two at a time, because an odd number has a middle one.
  for (int rounds = 3; rounds <= 21 && rounds * round_seconds <= seconds; rounds += 2) {
    run_round(cases, expected, timings);
    run_round(cases, expected, timings);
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

void print_time_and_memory(const Timing& timing) {
  const std::size_t runs = timing.seconds.size();
  print_figure(timing.name, in_milliseconds(timing), "ms",
               fmt::format(" {:6.0f} MB {:4} run{}", timing.peak_megabytes, runs, runs == 1 ? "" : "s"));
}

void print_target_check(std::string_view what, double value, std::string_view unit, Bound bound, double target) {
  const bool met = bound == Bound::at_least ? value >= target : value <= target;
  reported_figures.push_back({latest_heading, std::string(what), {value}, std::string(unit), target, met});
  fmt::print("  => {}: {:.3g}{} (target: at {} {}{}; {})\n", what, value, unit,
             bound == Bound::at_least ? "least" : "most", target, unit, met ? "met" : "MISSED");
}

}  // namespace yoke::bench
