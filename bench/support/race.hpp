#pragma once

// Times rivals in turn, so that a machine's changing speed meets all alike, and prints what came of it.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::bench {

using Answer = std::vector<std::int32_t>;

struct Outcome {
  double seconds = 0;
  Answer answer;
  double peak_megabytes = 0;  ///< Of a process.
};

struct Rival {
  std::string name;
  std::function<Outcome()> run;
};

struct Figure {
  static Figure of(std::vector<double> samples);

  double median = 0;
  double spread = 0;  ///< Half the interquartile range, as a part of the median.
};

struct Standing {
  std::string name;
  std::vector<double> seconds;  ///< By round.
  double peak_megabytes = 0;
};

inline Figure in_milliseconds(const Standing& standing) {
  const Figure seconds = Figure::of(standing.seconds);
  return {1e3 * seconds.median, seconds.spread};
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Throws if any run's answer is not `right`.
std::vector<Standing> race(std::span<const Rival> rivals, const Answer& right, int rounds);

/// The median of the rounds' ratios, in which a drift of the machine's speed cancels.
double ratio(std::span<const double> numerators, std::span<const double> denominators);

/// Tries each candidate, names those that answer wrongly, and returns the fastest of the others.
Rival fastest_correct(std::span<const Rival> candidates, const Answer& right, int rounds);

/// A figure that has been reported.
struct Entry {
  std::string heading;
  std::string name;
  Figure figure;
  std::string unit;
  std::optional<double> target;
  bool is_met = false;
};

/// Those since the last call.
std::vector<Entry> take_entries();

void print_heading(std::string_view title);
void print_figure(std::string_view name, Figure figure, std::string_view unit, std::string_view remark = {});
/// With the rate at which it computed `cells`, and its memory.
void print_standing(const Standing& standing, double cells);

enum class Bound : std::uint8_t { at_least, at_most };
void print_verdict(std::string_view what, double value, std::string_view unit, Bound bound, double target);

}  // namespace yoke::bench
