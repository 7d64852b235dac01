#include "jobs/faces.hpp"

#include <algorithm>

namespace yoke::heat {
namespace {

std::optional<double> fixed_temperature(const Face& face) {
  return face.kind == Face::Kind::fixed ? face.temperature : std::nullopt;
}

/// The inner index that a face repeats.
std::int64_t repeated(const Face& face, bool is_high, std::int64_t cells) {
  return (face.kind == Face::Kind::insulated) == is_high ? cells - 2 : 1;
}

}  // namespace

void set_fixed_faces(const Problem& problem, std::int64_t z, std::span<double> plane) {
  const auto [nx, ny, nz] = problem.size;
  for (const int high : {0, 1}) {
    const std::optional<double> temperature = fixed_temperature(problem.faces[4 + high]);
    if (temperature && z == high * (nz - 1)) std::ranges::fill(plane, *temperature);
  }
  for (const int high : {0, 1}) {
    const std::optional<double> temperature = fixed_temperature(problem.faces[2 + high]);
    if (temperature) std::ranges::fill(plane.subspan(high * (ny - 1) * nx, nx), *temperature);
  }
  for (const int high : {0, 1}) {
    const std::optional<double> temperature = fixed_temperature(problem.faces[high]);
    for (std::int64_t y = 0; temperature && y < ny; ++y) plane[y * nx + high * (nx - 1)] = *temperature;
  }
}

void set_repeating_faces(const Problem& problem, std::span<double> plane) {
  const auto [nx, ny, nz] = problem.size;
  for (const int high : {0, 1}) {
    const Face& face = problem.faces[2 + high];
    if (face.kind == Face::Kind::fixed) continue;
    std::ranges::copy(plane.subspan(repeated(face, high == 1, ny) * nx, nx), &plane[high * (ny - 1) * nx]);
  }
  for (const int high : {0, 1}) {
    const Face& face = problem.faces[high];
    for (std::int64_t y = 0; face.kind != Face::Kind::fixed && y < ny; ++y) {
      plane[y * nx + high * (nx - 1)] = plane[y * nx + repeated(face, high == 1, nx)];
    }
  }
}

}  // namespace yoke::heat
