#pragma once

#include "jobs/tables.hpp"

namespace yoke::solvate {

/// Minimises the solute's energy in vacuum, starting from `conformer`, and returns the energy of that local minimum.
double vacuum_minimum(const ForceFieldTables& tables, const Coordinates& conformer);

}  // namespace yoke::solvate
