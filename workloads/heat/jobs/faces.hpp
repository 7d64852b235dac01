#pragma once

// The face cells of one plane on the host, which has nx * ny values.

#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// Gives the fixed faces their temperatures, where they have any.
void set_fixed_faces(const Problem& problem, std::int64_t z, std::span<double> plane);
/// Gives the insulated and periodic faces in x and y the values that they repeat.
void set_repeating_faces(const Problem& problem, std::span<double> plane);

}  // namespace yoke::heat
