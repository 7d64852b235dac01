#include "core/failure.hpp"

#include <fmt/format.h>

#include <new>

namespace yoke::detail {

FailurePtr make_failure(ErrorCode code, std::string message) {
  return std::make_shared<const Failure>(Failure{code, std::move(message)});
}

FailurePtr current_failure(std::string_view source) {
  const auto describe_as = [source](ErrorCode code, std::string_view message) {
    const std::string prefix = fmt::format("{}: ", source);
    return make_failure(code, fmt::format("{}{}", message.starts_with(prefix) ? "" : prefix, message));
  };
  try {
    throw;
  } catch (const Error& error) {
    return describe_as(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return describe_as(ErrorCode::out_of_memory, "the system is out of memory");
  } catch (const std::exception& error) {
    return describe_as(ErrorCode::task_failed, error.what());
  } catch (...) {
    return describe_as(ErrorCode::task_failed, "threw something other than an exception");
  }
}

FailurePtr inherit(const FailurePtr& cause) {
  if (cause->inherited) return cause;
  const ErrorCode code = cause->code == ErrorCode::cancelled ? ErrorCode::cancelled : ErrorCode::task_failed;
  return std::make_shared<const Failure>(Failure{code, "skipped, as it depends on " + cause->message, true});
}

void raise(const Failure& failure) {
  switch (failure.code) {
    case ErrorCode::invalid_argument: throw InvalidArgument(failure.message);
    case ErrorCode::invalid_operation: throw InvalidOperation(failure.message);
    case ErrorCode::out_of_memory: throw OutOfMemory(failure.message);
    case ErrorCode::task_failed: throw TaskFailed(failure.message);
    case ErrorCode::cancelled: throw Cancelled(failure.message);
    case ErrorCode::bad_input: throw BadInput(failure.message);
    case ErrorCode::io: throw IoError(failure.message);
    case ErrorCode::device_lost: throw DeviceLost(failure.message);
  }
  throw Error(failure.code, failure.message);
}

}  // namespace yoke::detail
