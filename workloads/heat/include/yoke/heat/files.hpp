#pragma once

// Writes fields and checkpoints, and reads checkpoints.
//
// Under MPI, every rank must call a writer, because reading a solver's field is a collective operation. Only rank 0
// receives the values, so the other ranks should discard their output.

#include <string>

#include "yoke/export.h"
#include "yoke/heat/problem.hpp"
#include "yoke/sink.hpp"

namespace yoke::heat {

/// Writes a NumPy file of the shape (nz, ny, nx).
YOKE_API void write_npy(Field& field, Precision precision, const Sink& sink);

/// Writes a VTK image data file, with the field as the point array `temperature`.
YOKE_API void write_vti(Field& field, Precision precision, const std::array<double, 3>& spacing, double time,
                        const Sink& sink);

/// A plane of cells: those that have the given index along the given axis.
struct Slice {
  enum class Axis : std::uint8_t { x, y, z };
  Axis axis = Axis::z;
  std::int64_t index = 0;
};

/// The values at the two ends of an image's colour scale, which runs from black to pale yellow.
struct ColourRange {
  double least = 0;
  double greatest = 0;
};

/// Writes a slice as a PNG image with one pixel for each cell, and returns the range of its values.
///
/// Of the slice's two axes, in the order x, y, z, the first runs to the right and the second runs down.
YOKE_API ColourRange write_png(Field& field, const Slice& slice, const Sink& sink);

/// Writes everything that is needed to continue a run. `state` must come from `Solver::state`.
YOKE_API void write_checkpoint(const Problem& state, const Sink& sink);
/// Returns a number of 48 bits, never 0, that tells this problem from others. It reads all of the problem's fields.
YOKE_API std::uint64_t fingerprint(const Problem& problem);
/// Opens a checkpoint as a problem, from which a new `Solver` can continue.
///
/// The problem's fields read the file when they are used. Both they and this function throw `BadInput` if it is
/// damaged.
YOKE_API Problem read_checkpoint(const std::string& path);

}  // namespace yoke::heat
