#pragma once

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// Gives a symbol to each undeclared name in the executable statements of a unit, and finds which names are procedures.
/// The unit's host must have been resolved.
void resolve_names(Scope& unit);

}  // namespace yoke::dvmh
