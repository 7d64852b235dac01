#pragma once

// The integers that stand for types and parameters in yoke.h.

#include <cstddef>
#include <span>
#include <string>

#include "yoke/detail/erased.hpp"
#include "yoke/yoke.h"

namespace yoke::c {

// Each throws `InvalidArgument` for an integer that stands for nothing.

detail::Parameter parameter_from(int code);
std::size_t element_bytes(yoke_type type);
/// Such as "float64".
std::string type_name(yoke_type type);
std::span<const std::byte> host_bytes(yoke_type type, const void* elements, std::size_t size);

/// Without the role.
yoke_type type_of(const detail::Parameter& parameter);

}  // namespace yoke::c
