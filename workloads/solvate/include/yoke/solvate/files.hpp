#pragma once

// Reads and writes molecular file formats.
//
// The readers accept plain or compressed files, and the path `-` for standard input. They throw `IoError` if a file
// cannot be read, and `BadInput`, with the cause, if its contents are wrong.

#include <cstdint>
#include <string>
#include <vector>

#include "yoke/export.h"
#include "yoke/solvate/hydration.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::solvate {

/// Reads an AMBER topology, which must hold the solute alone, without water.
YOKE_API Molecule read_prmtop(const std::string& path);

/// Reads one set of coordinates from an inpcrd or a formatted rst7 file, or one set for each MODEL of a PDB file, or
/// for each record of an SDF or mol2 file.
///
/// Any atoms after those of `molecule` are taken as waters.
YOKE_API std::vector<Coordinates> read_coordinates(const std::string& path, const Molecule& molecule);

/// Writes a PDB file. It lists the solute's bonds, so a viewer can use it as the topology of a DCD trajectory.
YOKE_API void write_pdb(const Molecule& molecule, const Coordinates& coordinates, const Sink& sink);
/// Writes a PDB file with a MODEL for each conformer, as `read_coordinates` reads it.
YOKE_API void write_conformers(const Molecule& molecule, const std::vector<Coordinates>& conformers, const Sink& sink);

/// Returns the header of a DCD trajectory file, which the frames then follow.
///
/// Its size is fixed, so it can be overwritten when the number of frames changes.
YOKE_API std::string dcd_header(std::size_t atoms, std::int64_t frames, const Settings& settings);
/// Returns the bytes of one frame of a DCD file.
YOKE_API std::string dcd_frame(const Coordinates& coordinates);

/// Writes a plot of the chains' energy traces, as SVG.
YOKE_API void write_plot(const Report& report, const Sink& sink);
/// Writes a plot of the free energy's convergence and of the states' overlap, as SVG.
YOKE_API void write_plot(const HydrationReport& report, const Sink& sink);

}  // namespace yoke::solvate
