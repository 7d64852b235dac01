#pragma once

// The kernels' plans. Each validates a task's arguments, and states its work and how many threads it can use.

#include "kernels/declarations.hpp"

namespace yoke::heat::kernels {

Plan plan_advance(std::span<const Scheme> scheme, std::span<const Planes> steps, Extent first, Extent second,
                  Extent conductivity, Extent source);
Plan plan_survey(PlaneShape shape, Extent after, Extent before);

}  // namespace yoke::heat::kernels
