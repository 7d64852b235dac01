#pragma once

// Decodes and encodes the integer codes for types and parameters in yoke.h.

#include <cstddef>
#include <span>
#include <string>

#include "yoke/detail/erased.hpp"
#include "yoke/yoke.h"

namespace yoke::c {

// The next four functions throw `InvalidArgument` for an invalid code.

detail::Parameter parameter_from(int code);
std::size_t element_bytes(yoke_type type);
/// Returns a name such as "float64".
std::string type_name(yoke_type type);
/// Returns the caller's array as bytes. Also throws if it is null but not empty, or impossibly large.
std::span<const std::byte> host_bytes(yoke_type type, const void* elements, std::size_t size);

/// Returns whether elements of one type can be used as the other.
bool are_alike(yoke_type a, yoke_type b);

/// Returns the code of the parameter's element type, without its role.
yoke_type type_of(const detail::Parameter& parameter);

}  // namespace yoke::c
