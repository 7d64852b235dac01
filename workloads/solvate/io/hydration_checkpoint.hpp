#pragma once

#include <string>

#include "hydration/run_state.hpp"

namespace yoke::solvate {

void write_hydration(const HydrationSystem& system, const HydrationState& state, const Sink& sink);
/// Throws `BadInput` if the file is damaged, and `InvalidArgument` if it is of another system.
HydrationState read_hydration(const HydrationSystem& system, const std::string& path);

}  // namespace yoke::solvate
