#pragma once

// Converts C++ exceptions to the status codes of yoke.h, and back.

#include "core/failure.hpp"
#include "yoke/detail/function_ref.hpp"
#include "yoke/yoke.h"

namespace yoke::detail {

/// Returns the status for the exception being handled, and stores its text as this thread's `yoke_message`.
yoke_status current_status() noexcept;

/// Runs `body`, and returns `YOKE_OK` or the status for what it threw.
template <class Body>
yoke_status as_status(const Body& body) noexcept {
  try {
    body();
    return YOKE_OK;
  } catch (...) {
    return current_status();
  }
}

/// Calls a user's C or Fortran function, and throws the matching exception if it returns a failure.
void call_checked(FunctionRef<yoke_status()> function);

}  // namespace yoke::detail
