#pragma once

#include <span>
#include <string>

#include "yoke/detail/erased.hpp"

namespace yoke::detail {

/// Formats kernel parameters for error messages, such as "In<float32>".
std::string describe(const Parameter& parameter);
std::string describe(std::span<const Parameter> parameters);

}  // namespace yoke::detail
