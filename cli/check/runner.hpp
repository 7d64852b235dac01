#pragma once

#include "check/checks.hpp"

namespace yoke::cli {

/// How one check went on one device, or on several together. The times are those of its largest size.
struct CheckResult {
  enum class Verdict : std::uint8_t { passed, failed, skipped };

  Verdict verdict = Verdict::passed;
  int sizes = 0;
  std::string size;
  double seconds = 0;
  double cpu_seconds = 0;
  std::string problem;  ///< Why it failed.
};

/// Runs a check on each of `targets` and on `cpu`, and returns a result for each target. It goes on to larger sizes as
/// long as they are likely to fit into `seconds`, but always runs the smallest.
std::vector<CheckResult> run_check(const Check& check, std::span<const Pool> targets, const Pool& cpu, double seconds);

}  // namespace yoke::cli
