#pragma once

#include "hydration/run_state.hpp"

namespace yoke::solvate {

/// A conformer that differs from a given one by the turn of one rotor.
struct MissedConformer {
  Rotor rotor;
  double energy_above = 0;  ///< Its energy in vacuum, less that of the given conformer. Both are minimised.
  Coordinates coordinates;
};

/// Turns each rotor that no chain has turned, and returns the new conformers that may matter in water. The two forms of
/// a carboxylic acid or an amide are such conformers, but those of a double bond are different molecules.
std::vector<MissedConformer> find_missed_conformers(const HydrationSystem& system, const HydrationState& state);

}  // namespace yoke::solvate
