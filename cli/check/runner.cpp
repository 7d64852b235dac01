#include "check/runner.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace yoke::cli {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The outcome of one run of a job. `error` is empty unless the run threw.
struct JobRun {
  JobRun(const CheckJob& job, const Pool& devices) {
    const auto start = std::chrono::steady_clock::now();
    try {
      answer = job.run(devices);
    } catch (const OutOfMemory& failure) {
      lacks_memory = true;
      error = failure.what();
    } catch (const Error& failure) {
      error = failure.what();
    }
    seconds = seconds_since(start);
  }

  CheckAnswer answer;
  std::string error;
  bool lacks_memory = false;
  double seconds = 0;
};

/// Describes the first difference between two answers. It is empty if they agree.
std::string difference_of(const CheckJob& job, const CheckAnswer& found, const CheckAnswer& expected) {
  for (std::size_t index = 0; index < std::min(found.size(), expected.size()); ++index) {
    const double tolerance = job.absolute_tolerance + job.relative_tolerance * std::fabs(expected[index]);
    if (std::fabs(found[index] - expected[index]) <= tolerance) continue;
    return fmt::format("number {} of {} is {:.12g}, but should be {:.12g}", index + 1, expected.size(), found[index],
                       expected[index]);
  }
  return found.size() == expected.size()
             ? ""
             : fmt::format("the answer has {} numbers, but should have {}", found.size(), expected.size());
}

std::string problem_of(const CheckJob& job, const JobRun& run, const JobRun& on_cpu) {
  if (!run.error.empty()) return run.error;
  if (job.known) return difference_of(job, run.answer, *job.known);
  return on_cpu.error.empty() ? difference_of(job, run.answer, on_cpu.answer) : "on the CPU: " + on_cpu.error;
}

}  // namespace

std::vector<CheckResult> run_check(const Check& check, std::span<const Pool> targets, const Pool& cpu, double seconds) {
  using Verdict = CheckResult::Verdict;
  const auto start = std::chrono::steady_clock::now();
  std::vector<CheckResult> results(targets.size());
  std::vector<std::size_t> active;
  for (std::size_t target = 0; target < targets.size(); ++target) {
    if (!check.can_run_on || check.can_run_on(targets[target])) {
      active.push_back(target);
    } else {
      results[target].verdict = Verdict::skipped;
    }
  }
  for (int size = 0; size < check.sizes && !active.empty(); ++size) {
    const auto size_start = std::chrono::steady_clock::now();
    const CheckJob job = check.job_of(size);
    const JobRun on_cpu(job, cpu);
    if (on_cpu.lacks_memory && size > 0) break;
    const double shared_seconds = seconds_since(size_start);
    std::erase_if(active, [&](std::size_t target) {
      JobRun run(job, targets[target]);
      if (run.lacks_memory && size > 0) return true;
      // A device's first run of a kernel also loads it, which says nothing of how long a larger job takes.
      if (size == 0 && problem_of(job, run, on_cpu).empty() && run.seconds < seconds / 2)
        run = JobRun(job, targets[target]);
      const std::string problem = problem_of(job, run, on_cpu);
      results[target] = {problem.empty() ? Verdict::passed : Verdict::failed,
                         size + 1,
                         job.size,
                         run.seconds,
                         on_cpu.seconds,
                         problem};
      return !problem.empty();
    });
    // The slowest devices drop out until the next size fits.
    std::ranges::sort(active, {}, [&](std::size_t target) { return results[target].seconds; });
    double expected = seconds_since(start) + check.growth * shared_seconds;
    std::erase_if(active,
                  [&](std::size_t target) { return (expected += check.growth * results[target].seconds) > seconds; });
  }
  return results;
}

}  // namespace yoke::cli
