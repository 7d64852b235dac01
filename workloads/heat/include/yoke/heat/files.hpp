#pragma once

// Under MPI every rank calls a writer, since it reads a solver's fields. Only rank 0's bytes are worth keeping.

#include <string>

#include "yoke/heat/problem.hpp"
#include "yoke/sink.hpp"

namespace yoke::heat {

/// Of the shape (nz, ny, nx).
void write_npy(Field& field, Precision precision, const Sink& sink);

/// VTK's image data, with the point array `temperature`.
void write_vti(Field& field, Precision precision, const std::array<double, 3>& spacing, double time, const Sink& sink);

/// The cells of one index on one axis.
struct Slice {
  enum class Axis : std::uint8_t { x, y, z };
  Axis axis = Axis::z;
  std::int64_t index = 0;
};

/// What black and the palest yellow stand for.
struct ColourRange {
  double least = 0;
  double greatest = 0;
};

/// A pixel for each cell. Of the two other axes, the earlier runs to the right and the later down.
ColourRange write_png(Field& field, const Slice& slice, const Sink& sink);

/// Takes a `Solver::state`, and keeps all of it.
void write_checkpoint(const Problem& state, const Sink& sink);
/// Its fields read the file, and throw `BadInput` at any damage. So does this.
Problem read_checkpoint(const std::string& path);

}  // namespace yoke::heat
