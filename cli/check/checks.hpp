#pragma once

// The checks of `yoke check`. Each runs one job of a tool on simulated input, at sizes that grow.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "yoke/pool.hpp"

namespace yoke::cli {

/// What a job computed, such as scores or energies.
using CheckAnswer = std::vector<double>;

/// One job with its input.
struct CheckJob {
  std::string size;  ///< Describes the input in a few words.
  std::function<CheckAnswer(const Pool& devices)> run;
  /// The answer by mathematics or from a publication. Without it, the CPU's answer counts as right.
  std::optional<CheckAnswer> known;
  // A number may differ by the sum of these, the second times its magnitude.
  double absolute_tolerance = 0;
  double relative_tolerance = 0;
};

struct Check {
  std::string name;
  int sizes;
  double growth;  ///< Each size is about so many times the work of the one before.
  std::function<CheckJob(int size)> job_of;
  /// If this is set, it says whether the check can run on those devices at all.
  bool (*can_run_on)(const Pool& devices) = nullptr;
};

std::vector<Check> alignment_checks();
std::vector<Check> likelihood_checks();
std::vector<Check> heat_checks();
std::vector<Check> solvation_checks();
std::vector<Check> npb_checks();

}  // namespace yoke::cli
