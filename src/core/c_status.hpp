#pragma once

// Between exceptions and the status codes of yoke.h, both ways.

#include "core/failure.hpp"
#include "yoke/detail/function_ref.hpp"
#include "yoke/yoke.h"

namespace yoke::detail {

/// Takes the exception being handled as this thread's message.
yoke_status current_status() noexcept;

template <class Body>
yoke_status as_status(const Body& body) noexcept {
  try {
    body();
    return YOKE_OK;
  } catch (...) {
    return current_status();
  }
}

/// Calls a user's function, and throws if that returns a failure.
void call_checked(FunctionRef<yoke_status()> function);

}  // namespace yoke::detail
