#pragma once

// A solvation report as JSON and as tables. Conformers, chains and atoms count from 1.

#include "support/report.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::cli {

/// It has no timings, so equal runs give equal bytes.
Json solvation_summary(const solvate::Report& report, const solvate::Settings& settings, const solvate::Goal& goal,
                       double wall_radius);

std::string conformer_table(const solvate::Report& report);
std::string torsion_table(const solvate::Report& report);
std::string trace_table(const solvate::Report& report);

}  // namespace yoke::cli
