#pragma once

// What host and device agree on. A slab is whole planes, each of `ny` rows that lie `pitch` elements apart.

#include <array>
#include <cstdint>
#include <span>

#include "yoke/kernel.hpp"

namespace yoke::heat::kernels {

/// Half open.
struct Planes {
  constexpr bool empty() const { return end <= begin; }
  constexpr std::int64_t count() const { return empty() ? 0 : end - begin; }

  std::int64_t begin = 0;
  std::int64_t end = 0;
};

struct PlaneShape {
  constexpr std::int64_t plane_elements() const { return ny * pitch; }

  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t pitch = 0;
};

enum class Stencil : std::int32_t { eleven, seven };
enum class Boundary : std::int32_t { fixed, insulated, periodic };

/// The cells of the x faces are kept up to date. Those of a y or z face are read only if it is fixed.
struct Scheme {
  static constexpr std::int64_t no_plane = INT64_MIN;

  /// The row or plane whose values stand for a neighbour of this one.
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
  /// Of the eleven: centre, edge, diagonal and z. Of the seven: x, y and z.
  std::array<double, 4> weights{};
  double time_step = 1;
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

/// The planes of each buffer that some steps touch. A task is given exactly those.
struct AccessedPlanes {
  AccessedPlanes(const Scheme& scheme, std::span<const Planes> steps);

  std::array<Planes, 2> buffers;
  Planes conductivity;
  Planes source;
};

/// Takes one scheme, the planes that each step computes, two buffers, and conductivity and source or nothing. The first
/// step reads the first buffer and writes the second, the next one the other way round, and so on.
template <class Real>
inline constexpr Kernel<Table<Scheme>, Table<Planes>, InOut<Real>, InOut<Real>, In<Real>, In<Real>> advance{
    sizeof(Real) == 4 ? "heat.advance.f32" : "heat.advance.f64"};

struct PlaneSurvey {
  double sum;
  double least;
  double greatest;
  double change;
};

/// Takes the same planes after and before a step, and leaves out their x and y faces.
template <class Real>
inline constexpr Kernel<PlaneShape, In<Real>, In<Real>, Result<PlaneSurvey>> survey{sizeof(Real) == 4 ? "heat.survey.f32"
                                                                                                 : "heat.survey.f64"};

}  // namespace yoke::heat::kernels
