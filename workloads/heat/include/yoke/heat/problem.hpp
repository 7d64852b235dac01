#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "yoke/export.h"
#include "yoke/heat/field.hpp"
#include "yoke/precision.hpp"

namespace yoke::heat {

/// The boundary condition on one face of the grid.
struct Face {
  enum class Kind : std::uint8_t {
    fixed,      ///< The face's cells never change (Dirichlet).
    insulated,  ///< They copy their inner neighbours, so no heat crosses (Neumann).
    periodic,   ///< They copy the inner cells at the opposite face, which must be periodic too.
  };

  Kind kind = Kind::fixed;
  /// The temperature of a fixed face. If it is empty, the face keeps the initial field's values. Where fixed faces
  /// meet, x takes precedence over y, and y over z.
  std::optional<double> temperature;
};

/// The six faces, in the order x low, x high, y low, y high, z low, z high.
using Faces = std::array<Face, 6>;

/// The coefficients of du/dt = diffusivity * div(conductivity * grad u) + source, in any consistent units.
struct Physics {
  double diffusivity = 1;
  std::array<double, 3> spacing{1, 1, 1};  ///< The distance between cells in x, y and z.
  /// The default is nine tenths of the longest stable time step.
  std::optional<double> time_step;
  /// Each cell's relative conductivity, which must not be negative. The flux between two cells uses the harmonic mean
  /// of theirs. If this is null, it is 1 everywhere.
  std::shared_ptr<Field> conductivity;
};

/// A heat conduction problem: the grid, the equation, and the initial and boundary conditions.
///
/// The defaults are the run of Hernández et al. (2020).
struct YOKE_API Problem {
  /// Sets the initial temperature and the faces to one of that paper's test cases, which it calls contours.
  ///
  /// Throws `InvalidArgument` unless `number` is from 1 to 7.
  void set_contour(int number);

  Size size{800, 400, 600};
  Precision precision = Precision::full;
  /// Selects the 7-point stencil. If it is empty, the solver uses the paper's 11-point stencil, with fixed weights and
  /// a time step of 1.
  std::optional<Physics> physics;
  /// The initial temperature: one value for all cells, or a field.
  std::variant<double, std::shared_ptr<Field>> initial = 10.0;
  Faces faces{Face{.temperature = 150}, {.temperature = 150}, {.temperature = 70},
              {.temperature = 70},      {.temperature = 70},  {.temperature = 70}};
  /// An optional heat source, in degrees per unit of time.
  std::shared_ptr<Field> source;
  /// The number of steps that led to the initial field. It is not 0 when a run continues from a checkpoint.
  std::int64_t steps_done = 0;
  /// The `fingerprint` of the problem with which the run began, or 0. A solver and its checkpoints pass it on.
  std::uint64_t origin = 0;
  /// The `Survey::change` of the step that led to the initial field, if it is known.
  std::optional<double> latest_change;
};

}  // namespace yoke::heat
