#pragma once

#include "jobs/tables.hpp"

namespace yoke::solvate {

struct VacuumMinimum {
  double energy;
  Coordinates coordinates;
};

/// Minimises the solute's energy in vacuum, starting from `conformer`, and returns that local minimum.
VacuumMinimum vacuum_minimum(const ForceFieldTables& tables, const Coordinates& conformer);

}  // namespace yoke::solvate
