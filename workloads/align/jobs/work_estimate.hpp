#pragma once

#include <string_view>

#include "jobs/setup.hpp"

namespace yoke::align {

/// Estimates the time that a CPU needs for a pair in all of `frames`, as the number of cells that would take as long.
///
/// A CPU skips most cells of similar sequences, so this looks up a few words of the query in the target. The estimate
/// only sizes tasks and chooses their devices.
double estimate_cells_on_cpu(const Setup& setup, std::string_view query, std::string_view target, Frames frames);

}  // namespace yoke::align
