#pragma once

// Reads conformers from the two formats that chemists' tools write for small molecules: SDF and Tripos mol2.

#include "io/lines.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

/// Returns whether the header of an SDF record, or of a molfile, begins at the current line.
bool is_at_sdf(FixedWidthLines& lines);

// These read the rest of a file, with a conformer for each record. Its bonds and charges are passed over.

std::vector<Coordinates> read_sdf(FixedWidthLines& lines, const Molecule& molecule);
std::vector<Coordinates> read_mol2(FixedWidthLines& lines, const Molecule& molecule);

}  // namespace yoke::solvate
