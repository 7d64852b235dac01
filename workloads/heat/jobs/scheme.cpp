#include "jobs/scheme.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "yoke/error.hpp"

namespace yoke::heat {
namespace {

using Kind = Face::Kind;

/// The weights of the centre, its four neighbours in the plane, the four diagonals and the two neighbours along z.
/// Hernández et al. (2020) do not state theirs; these values fit that paper's tables of errors.
constexpr std::array eleven_point_weights{0.19, 0.09, 0.0675, 0.09};

void check_positive(std::string_view name, double value) {
  if (std::isfinite(value) && value > 0) return;
  throw InvalidArgument(fmt::format("the {} is {}; it must be positive and finite", name, value));
}

void check_temperature(const Problem& problem, double value) {
  if (std::fabs(value) <= (problem.precision == Precision::single ? FLT_MAX : DBL_MAX)) return;
  throw InvalidArgument(fmt::format("a temperature is {}; it must be finite in the chosen precision", value));
}

void check_size_of(const Field* field, const Size& size) {
  if (field == nullptr || field->size() == size) return;
  throw BadInput(fmt::format(
      "{} has the shape ({}, {}, {}), but a grid of {} needs ({}, {}, {}), which is (nz, ny, nx)", field->name(),
      field->size().nz, field->size().ny, field->size().nx, text_of(size), size.nz, size.ny, size.nx));
}

kernels::Boundary boundary_of(const Face& face) {
  return face.kind == Kind::fixed       ? kernels::Boundary::fixed
         : face.kind == Kind::insulated ? kernels::Boundary::insulated
                                        : kernels::Boundary::periodic;
}

void set_weights(const Physics& physics, double max_conductivity, kernels::Scheme& scheme) {
  std::array<double, 3> rates{};
  std::ranges::transform(physics.spacing, rates.begin(), [&](double h) { return physics.diffusivity / h / h; });
  const double limit = 0.5 / (rates[0] + rates[1] + rates[2]) / (max_conductivity > 0 ? max_conductivity : 1);
  check_positive("longest stable time step for this diffusivity and spacing", limit);
  scheme.stencil = kernels::Stencil::seven;
  scheme.time_step = physics.time_step.value_or(0.9 * limit);
  // The tolerance accepts a limit that the user rounded differently, and the limit that this message prints.
  if (scheme.time_step > limit * (1 + 1e-9)) {
    throw InvalidArgument(
        fmt::format("a time step of {} is unstable; the limit for this diffusivity{} and spacing is {:.10g}",
                    scheme.time_step, physics.conductivity ? ", conductivity" : "", limit));
  }
  for (std::size_t axis = 0; axis < rates.size(); ++axis) scheme.weights[axis] = rates[axis] * scheme.time_step;
}

}  // namespace

void Problem::set_contour(int number) {
  constexpr std::array<std::array<double, 7>, 7> contours{{{50, 90, 90, 90, 90, 90, 90},
                                                           {50, 140, 140, 140, 140, 140, 140},
                                                           {40, 90, 90, 120, 120, 60, 60},
                                                           {20, 30, 70, 50, 120, 60, 20},
                                                           {100, 10, 20, 46, 300, 10, 90},
                                                           {10, 150, 150, 70, 70, 70, 70},
                                                           {5, 150, 150, 150, 150, 150, 150}}};
  if (number < 1 || number > 7)
    throw InvalidArgument(fmt::format("there is no contour {}; they go from 1 to 7", number));
  initial = contours[number - 1][0];
  for (std::size_t face = 0; face < faces.size(); ++face) faces[face] = {.temperature = contours[number - 1][face + 1]};
}

std::string text_of(const Size& size) { return fmt::format("{}x{}x{}", size.nx, size.ny, size.nz); }

void check_problem(const Problem& problem) {
  const Size& size = problem.size;
  if (std::min({size.nx, size.ny, size.nz}) < 3) {
    throw InvalidArgument(
        fmt::format("a grid of {} has no cell between its faces; each side needs at least 3", text_of(size)));
  }
  for (std::size_t face = 0; face < problem.faces.size(); ++face) {
    if (problem.faces[face].temperature) check_temperature(problem, *problem.faces[face].temperature);
    if (problem.faces[face].kind == Kind::periodic && problem.faces[face ^ 1].kind != Kind::periodic) {
      throw InvalidArgument(fmt::format("only one {} face is periodic; it must be both or neither", "xyz"[face / 2]));
    }
  }
  if (const auto* field = std::get_if<std::shared_ptr<Field>>(&problem.initial)) {
    if (!*field) throw InvalidArgument("the initial field is null");
    check_size_of(field->get(), size);
  } else {
    check_temperature(problem, std::get<double>(problem.initial));
  }
  check_size_of(problem.source.get(), size);
  if (problem.steps_done < 0) throw InvalidArgument("the steps done must not be negative");
  if (!problem.physics) return;
  check_size_of(problem.physics->conductivity.get(), size);
  check_positive("diffusivity", problem.physics->diffusivity);
  for (const double spacing : problem.physics->spacing) check_positive("spacing", spacing);
  if (problem.physics->time_step) check_positive("time step", *problem.physics->time_step);
}

ZAxis::ZAxis(const Problem& problem)
    : nz_(problem.size.nz), low_(problem.faces[4].kind), high_(problem.faces[5].kind) {}

std::int64_t ZAxis::stored_plane_for(std::int64_t z) const {
  if (is_periodic()) return (z - 1 + stored_planes()) % stored_planes();
  return std::clamp<std::int64_t>(z, low_ == Kind::insulated ? 1 : 0, nz_ - (high_ == Kind::insulated ? 2 : 1));
}

kernels::Planes ZAxis::inner(const kernels::Planes& planes) const {
  return is_periodic() ? planes
                       : kernels::Planes{std::max<std::int64_t>(planes.begin, 1), std::min(planes.end, nz_ - 1)};
}

kernels::PlaneShape shape_of(const Problem& problem) {
  const std::int64_t line_cells = problem.precision == Precision::single ? 16 : 8;
  const std::int64_t nx = problem.size.nx;
  std::int64_t lines = (nx + line_cells - 1) / line_cells;
  // Avoid a pitch of a multiple of 8 cache lines, with which the rows of many planes would share a few cache sets.
  if (lines % 8 == 0) ++lines;
  // A short row is padded only to the 16 bytes that a GPU's thread loads at once.
  const std::int64_t vector_cells = line_cells / 4;
  return {nx, problem.size.ny, lines == 1 ? (nx + vector_cells - 1) / vector_cells * vector_cells : lines * line_cells};
}

kernels::Scheme scheme_of(const Problem& problem, double max_conductivity) {
  const Faces& faces = problem.faces;
  kernels::Scheme scheme{.shape = shape_of(problem),
                         .weights = eleven_point_weights,
                         .x_low = boundary_of(faces[0]),
                         .x_high = boundary_of(faces[1]),
                         .y_low = boundary_of(faces[2]),
                         .y_high = boundary_of(faces[3])};
  if (faces[4].kind == Kind::insulated) scheme.insulated_below = 1;
  if (faces[5].kind == Kind::insulated) scheme.insulated_above = problem.size.nz - 2;
  if (problem.physics) set_weights(*problem.physics, max_conductivity, scheme);
  return scheme;
}

}  // namespace yoke::heat
