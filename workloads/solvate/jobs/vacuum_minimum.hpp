#pragma once

#include "jobs/tables.hpp"

namespace yoke::solvate {

/// The solute's energy at the bottom of the well that `conformer` lies in.
double vacuum_minimum(const ForceFieldTables& tables, const Coordinates& conformer);

}  // namespace yoke::solvate
