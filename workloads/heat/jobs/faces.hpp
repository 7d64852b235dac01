#pragma once

// Applies the boundary conditions to one plane of nx * ny values on the host.

#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// Sets the cells of each fixed face that has a temperature.
void set_fixed_faces(const Problem& problem, std::int64_t z, std::span<double> plane);
/// Sets the cells of the insulated and periodic x and y faces from the inner cells that they copy.
void set_repeating_faces(const Problem& problem, std::span<double> plane);

}  // namespace yoke::heat
