#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "yoke/error.hpp"

namespace yoke::detail {

/// A task's error as plain data. Each waiter builds and throws its own exception from it.
struct Failure {
  ErrorCode code = ErrorCode::task_failed;
  std::string message;
  bool inherited = false;  ///< Whether the task was skipped because a task that it depends on failed.
};

using FailurePtr = std::shared_ptr<const Failure>;

FailurePtr make_failure(ErrorCode code, std::string message);

/// Converts the exception being handled to a `Failure` whose message starts with `source`, such as a kernel's name.
/// A `yoke::Error` keeps its code.
FailurePtr current_failure(std::string_view source);

/// Returns the failure for the dependants of a task that failed with `cause`. Its message names the original cause,
/// however long the chain of dependants is.
FailurePtr inherit(const FailurePtr& cause);

/// Throws the exception type that matches the failure's code.
[[noreturn]] void raise(const Failure& failure);

}  // namespace yoke::detail
