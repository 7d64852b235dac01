#pragma once

// The kernels' declarations, and the types that the host and the devices share.

#include <array>
#include <cstdint>
#include <span>

#include "yoke/kernel.hpp"

namespace yoke::heat::kernels {

/// A half-open range of planes along z.
struct Planes {
  constexpr bool empty() const { return end <= begin; }
  constexpr std::int64_t count() const { return empty() ? 0 : end - begin; }

  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The layout of one plane: `ny` rows of `nx` cells, which start `pitch` elements apart. A slab consists of whole
/// planes.
struct PlaneShape {
  constexpr std::int64_t plane_elements() const { return ny * pitch; }

  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t pitch = 0;
};

enum class Stencil : std::int32_t { eleven, seven };
enum class Boundary : std::int32_t { fixed, insulated, periodic };

/// The finite-difference scheme: the stencil, its weights and the boundary conditions.
///
/// Each step updates the cells of the x faces. The cells of a y or z face are read only if that face is fixed;
/// otherwise the kernels read the inner row or plane that the face copies.
struct Scheme {
  static constexpr std::int64_t no_plane = INT64_MIN;

  /// These four return the row or plane to read as a neighbour, allowing for the boundary conditions.
  constexpr std::int64_t row_before(std::int64_t y) const {
    return y > 1 || y_low == Boundary::fixed ? y - 1 : y_low == Boundary::insulated ? y : shape.ny - 2;
  }
  constexpr std::int64_t row_after(std::int64_t y) const {
    return y < shape.ny - 2 || y_high == Boundary::fixed ? y + 1 : y_high == Boundary::insulated ? y : 1;
  }
  constexpr std::int64_t plane_before(std::int64_t z) const { return z == insulated_below ? z : z - 1; }
  constexpr std::int64_t plane_after(std::int64_t z) const { return z == insulated_above ? z : z + 1; }

  template <class Real>
  constexpr void set_x_faces(Real* row) const {
    if (x_low != Boundary::fixed) row[0] = row[x_low == Boundary::insulated ? 1 : shape.nx - 2];
    if (x_high != Boundary::fixed) row[shape.nx - 1] = row[x_high == Boundary::insulated ? shape.nx - 2 : 1];
  }

  PlaneShape shape;
  /// The 11-point stencil's weights are for the centre, edges, diagonals and z. The 7-point stencil's are for x, y and
  /// z.
  std::array<double, 4> weights{};
  double time_step = 1;
  // The planes next to an insulated z face, or `no_plane`.
  std::int64_t insulated_below = no_plane;
  std::int64_t insulated_above = no_plane;
  Boundary x_low = Boundary::fixed;
  Boundary x_high = Boundary::fixed;
  Boundary y_low = Boundary::fixed;
  Boundary y_high = Boundary::fixed;
  Stencil stencil = Stencil::eleven;
  std::int32_t unused = 0;
};

inline constexpr std::size_t max_task_steps = 1024;

/// The planes of each array that a list of steps reads or writes. A task must be given exactly those planes.
struct AccessedPlanes {
  AccessedPlanes(const Scheme& scheme, std::span<const Planes> steps);

  std::array<Planes, 2> buffers;
  Planes conductivity;
  Planes source;
};

/// Runs several time steps. It takes one scheme, the planes to compute in each step, two temperature buffers, the
/// conductivity and the source. The last two may be empty. The first step reads the first buffer and writes the second,
/// and each later step swaps their roles.
template <class Real>
inline constexpr Kernel<Table<Scheme>, Table<Planes>, InOut<Real>, InOut<Real>, In<Real>, In<Real>> advance{
    sizeof(Real) == 4 ? "heat.advance.f32" : "heat.advance.f64"};

/// The statistics of one plane's interior cells. `change` is the largest absolute change in the latest step.
struct PlaneSurvey {
  double sum;
  double least;
  double greatest;
  double change;
};

/// Computes a `PlaneSurvey` for each plane. It takes the same planes after a step and before it.
template <class Real>
inline constexpr Kernel<PlaneShape, In<Real>, In<Real>, Result<PlaneSurvey>> survey{
    sizeof(Real) == 4 ? "heat.survey.f32" : "heat.survey.f64"};

}  // namespace yoke::heat::kernels
