#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "emulation/control.hpp"
#include "emulation/language.hpp"

namespace yoke::emulation {

/// Runs all threads of a launch to completion, and returns the cause if the kernel failed. It is not thread-safe.
std::optional<std::string> run_grid(const Launch& launch, Order order, std::uint32_t seed);

}  // namespace yoke::emulation
