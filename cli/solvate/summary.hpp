#pragma once

// Formats a solvation report as JSON and as tables. Conformers, chains and atoms are numbered from 1.

#include "support/report.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::cli {

/// Returns the contents of summary.json. It holds no timings, so identical runs give identical bytes.
Json solvation_summary(const solvate::Report& report, const solvate::Settings& settings, const solvate::Goal& goal,
                       double wall_radius);

std::string conformer_table(const solvate::Report& report);
std::string torsion_table(const solvate::Report& report);
std::string trace_table(const solvate::Report& report);

}  // namespace yoke::cli
