#include "jobs/faces.hpp"

#include <algorithm>

namespace yoke::heat {
namespace {

/// Returns the index of the inner row or column that an insulated or periodic face copies.
std::int64_t copied_index(const Face& face, bool is_high, std::int64_t cells) {
  return (face.kind == Face::Kind::insulated) == is_high ? cells - 2 : 1;
}

}  // namespace

void set_fixed_faces(const Problem& problem, std::int64_t z, std::span<double> plane) {
  const Size size = problem.size;
  // If a cell lies on several fixed faces, the first of them sets its temperature.
  const auto set_cell = [&](std::int64_t x, std::int64_t y) {
    const std::array lies_on{x == 0, x == size.nx - 1, y == 0, y == size.ny - 1, z == 0, z == size.nz - 1};
    for (std::size_t face = 0; face < lies_on.size(); ++face) {
      if (!lies_on[face] || problem.faces[face].kind != Face::Kind::fixed) continue;
      double& cell = plane[y * size.nx + x];
      cell = problem.faces[face].temperature.value_or(cell);
      return;
    }
  };
  for (std::int64_t y = 0; y < size.ny; ++y) {
    const bool is_all_face = y == 0 || y == size.ny - 1 || z == 0 || z == size.nz - 1;
    for (std::int64_t x = 0; x < size.nx; x += is_all_face ? 1 : size.nx - 1) set_cell(x, y);
  }
}

void set_repeating_faces(const Problem& problem, std::span<double> plane) {
  const auto [nx, ny, nz] = problem.size;
  for (const int high : {0, 1}) {
    const Face& face = problem.faces[2 + high];
    if (face.kind == Face::Kind::fixed) continue;
    std::ranges::copy(plane.subspan(copied_index(face, high == 1, ny) * nx, nx), &plane[high * (ny - 1) * nx]);
  }
  for (const int high : {0, 1}) {
    const Face& face = problem.faces[high];
    for (std::int64_t y = 0; face.kind != Face::Kind::fixed && y < ny; ++y) {
      plane[y * nx + high * (nx - 1)] = plane[y * nx + copied_index(face, high == 1, nx)];
    }
  }
}

}  // namespace yoke::heat
