#include "support/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace yoke::bench {
namespace {

std::string latest_heading;
std::vector<Entry> entries;

}  // namespace

Figure Figure::of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t quarter = samples.size() / 4;
  const double median = samples[samples.size() / 2];
  return {median, median > 0 ? (samples[samples.size() - 1 - quarter] - samples[quarter]) / 2 / median : 0};
}

std::vector<Standing> race(std::span<const Rival> rivals, const Answer& right, int rounds) {
  std::vector<Standing> standings(rivals.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      const Outcome outcome = rivals[i].run();
      if (outcome.answer != right) throw std::runtime_error(rivals[i].name + " gave a wrong answer");
      standings[i].name = rivals[i].name;
      standings[i].seconds.push_back(outcome.seconds);
      standings[i].peak_megabytes = std::max(standings[i].peak_megabytes, outcome.peak_megabytes);
    }
  }
  return standings;
}

double ratio(std::span<const double> numerators, std::span<const double> denominators) {
  std::vector<double> ratios(numerators.size());
  std::ranges::transform(numerators, denominators, ratios.begin(), std::divides());
  return Figure::of(ratios).median;
}

Rival fastest_correct(std::span<const Rival> candidates, const Answer& right, int rounds) {
  const Rival* fastest = nullptr;
  double least_seconds = std::numeric_limits<double>::infinity();
  for (const Rival& candidate : candidates) {
    for (int round = 0; round < rounds; ++round) {
      const Outcome outcome = candidate.run();
      if (outcome.answer != right) {
        fmt::print("  {:56} gives wrong scores\n", candidate.name);
        break;
      }
      if (outcome.seconds > 1.5 * least_seconds) break;
      if (outcome.seconds > least_seconds) continue;
      least_seconds = outcome.seconds;
      fastest = &candidate;
    }
  }
  if (!fastest) throw std::runtime_error("no candidate gave the right answer");
  return *fastest;
}

std::vector<Entry> take_entries() { return std::exchange(entries, {}); }

void print_heading(std::string_view title) {
  latest_heading = title;
  fmt::print("\n{}\n", title);
  std::fflush(stdout);
}

void print_figure(std::string_view name, Figure figure, std::string_view unit, std::string_view remark) {
  entries.push_back({latest_heading, std::string(name), figure, std::string(unit)});
  const std::string spread = figure.spread > 0 ? fmt::format("±{:2.0f}%", 100 * figure.spread) : "    ";
  fmt::print("  {:56} {:9.3f} {:4} {}{}\n", name, figure.median, unit, spread, remark);
}

void print_standing(const Standing& standing, double cells) {
  const Figure seconds = Figure::of(standing.seconds);
  std::string remark = fmt::format(" {:7.1f} G cells/s", cells / 1e9 / seconds.median);
  if (standing.peak_megabytes > 0) remark += fmt::format(" {:6.0f} MB", standing.peak_megabytes);
  print_figure(standing.name, in_milliseconds(standing), "ms", remark);
}

void print_verdict(std::string_view what, double value, std::string_view unit, Bound bound, double target) {
  const bool met = bound == Bound::at_least ? value >= target : value <= target;
  entries.push_back({latest_heading, std::string(what), {value}, std::string(unit), target, met});
  fmt::print("  => {}: {:.3g}{} (target: at {} {}{}; {})\n", what, value, unit,
             bound == Bound::at_least ? "least" : "most", target, unit, met ? "met" : "MISSED");
}

}  // namespace yoke::bench
