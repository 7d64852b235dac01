#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "yoke/error.hpp"

namespace yoke::detail {

/// A task's error as plain data. Each waiter throws an exception of its own from it.
struct Failure {
  ErrorCode code = ErrorCode::task_failed;
  std::string message;
  bool inherited = false;
};

using FailurePtr = std::shared_ptr<const Failure>;

FailurePtr make_failure(ErrorCode code, std::string message);

/// Describes the exception being handled, which `culprit` threw. Our own errors keep their code.
FailurePtr current_failure(std::string_view culprit);

/// What the dependants of a task that ended with `cause` end with. It names the first cause, however long the chain.
FailurePtr inherit(const FailurePtr& cause);

[[noreturn]] void raise(const Failure& failure);

}  // namespace yoke::detail
