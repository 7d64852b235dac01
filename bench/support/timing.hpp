#pragma once

// Times benchmark cases against each other, checks their answers, and prints and records the figures.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::bench {

/// What a run computed, such as alignment scores. A case that checks its own result returns {1} if it is correct.
using Answer = std::vector<std::int32_t>;

/// The result of running a case once.
struct RunResult {
  double seconds = 0;
  Answer answer;
  double peak_megabytes = 0;  ///< Set only if the case runs a separate process.
};

/// One of the implementations or configurations that a benchmark compares.
struct BenchCase {
  std::string name;
  std::function<RunResult()> run;
  bool is_exact = true;  ///< A heuristic's answer is not checked.
};

/// The median and the spread of repeated measurements.
struct Figure {
  static Figure of(std::vector<double> samples);

  double median = 0;
  double spread = 0;  ///< Half the interquartile range, as a fraction of the median.
};

/// The measurements of one case over all rounds.
struct Timing {
  std::string name;
  std::vector<double> seconds;  ///< One for each round.
  double peak_megabytes = 0;
  Answer answer;  ///< That of the last round.
};

inline Figure in_milliseconds(const Timing& timing) {
  const Figure seconds = Figure::of(timing.seconds);
  return {1e3 * seconds.median, seconds.spread};
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs every case once in each round, so that a drift in the machine's speed affects all cases alike. Throws if any
/// run's answer differs from `expected`.
std::vector<Timing> time_cases(std::span<const BenchCase> cases, const Answer& expected, int rounds);

/// Runs rounds as `time_cases` does, as many as fit into `seconds`: at least one, and at most 21. Throws if any run's
/// answer differs from the first one.
std::vector<Timing> time_cases_for(std::span<const BenchCase> cases, double seconds);

/// Returns the median of the ratios within each round, in which a drift in the machine's speed cancels.
double ratio(std::span<const double> numerators, std::span<const double> denominators);

/// Returns the fastest candidate that gives the expected answer, and prints the names of those that do not.
BenchCase fastest_correct(std::span<const BenchCase> candidates, const Answer& expected, int rounds);

/// A figure that has been printed, and is kept for bench.json.
struct ReportedFigure {
  std::string heading;
  std::string name;
  Figure figure;
  std::string unit;
  std::optional<double> target;
  bool is_met = false;
};

/// Returns the figures that were printed since the last call.
std::vector<ReportedFigure> take_reported_figures();

void print_heading(std::string_view title);
void print_figure(std::string_view name, Figure figure, std::string_view unit, std::string_view remark = {});
/// Prints the median time, the rate at which the case computed `cells`, and its peak memory if that is known.
void print_timing(const Timing& timing, double cells);
/// Prints the median time and the peak memory of a method that does not compute every cell.
void print_time_and_memory(const Timing& timing);

enum class Bound : std::uint8_t { at_least, at_most };
/// Prints `value`, and whether it meets its target.
void print_target_check(std::string_view what, double value, std::string_view unit, Bound bound, double target);

}  // namespace yoke::bench
