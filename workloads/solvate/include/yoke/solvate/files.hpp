#pragma once

// Readers take plain or gzip files, and `-` for standard input. They throw `IoError`, or `BadInput` with the cause.

#include <cstdint>
#include <string>
#include <vector>

#include "yoke/solvate/sampler.hpp"

namespace yoke::solvate {

/// An AMBER topology of the solute alone.
Molecule read_prmtop(const std::string& path);

/// One set from an inpcrd or a formatted rst7, or one for each MODEL of a PDB file. Atoms beyond those of `molecule`
/// are waters.
std::vector<Coordinates> read_coordinates(const std::string& path, const Molecule& molecule);

/// With the bonds of the solute, so it serves as the topology of a trajectory.
void write_pdb(const Molecule& molecule, const Coordinates& coordinates, const Sink& sink);

/// A DCD file is this header, whose size is fixed, and then its frames.
std::string dcd_header(std::size_t atoms, std::int64_t frames, const Settings& settings);
std::string dcd_frame(const Coordinates& coordinates);

/// The energy traces, as SVG.
void write_plot(const Report& report, const Sink& sink);

}  // namespace yoke::solvate
