#pragma once

// Formats the results of `yoke solvate hydration`.

#include "support/report.hpp"
#include "yoke/solvate/hydration.hpp"

namespace yoke::cli {

Json hydration_summary(const solvate::HydrationReport& report, const solvate::HydrationSettings& settings,
                       const solvate::HydrationGoal& goal);
/// Returns a few lines for a person to read.
std::string hydration_text(const solvate::HydrationReport& report);
/// Returns a table with a row for each conformer.
std::string hydration_table(const solvate::HydrationReport& report);

}  // namespace yoke::cli
