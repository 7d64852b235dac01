#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "yoke/export.h"

namespace yoke {

/// Identifies the kind of an `Error`. Each code has an exception type below, and the same value in `yoke.h`.
enum class ErrorCode : std::uint8_t {
  invalid_argument = 1,
  invalid_operation = 2,
  out_of_memory = 3,
  task_failed = 4,
  cancelled = 5,
  bad_input = 6,
  io = 7,
  device_lost = 8,
};

/// The base class of yoke's exceptions. The message says which operation failed, what it received and what it needs. An
/// error on a remote device reaches the caller with its code and message.
class YOKE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// The exception type for one error code. Catch it through the aliases below.
template <ErrorCode Code>
class YOKE_API CodedError : public Error {
 public:
  explicit CodedError(const std::string& message) : Error(Code, message) {}
};

/// An argument or option is invalid, so trying again cannot help.
using InvalidArgument = CodedError<ErrorCode::invalid_argument>;
/// A call is not allowed here, such as blocking in a kernel or callback, or using an inherited handle after `fork`.
using InvalidOperation = CodedError<ErrorCode::invalid_operation>;
/// A task or buffer does not fit in the device's memory budget.
using OutOfMemory = CodedError<ErrorCode::out_of_memory>;
/// A kernel threw an exception, or a task that this one depends on failed.
using TaskFailed = CodedError<ErrorCode::task_failed>;
/// The task was cancelled, or a task that it depends on was.
using Cancelled = CodedError<ErrorCode::cancelled>;
/// A user's file or record is malformed.
using BadInput = CodedError<ErrorCode::bad_input>;
/// Opening, reading or writing a file, connection or device failed.
using IoError = CodedError<ErrorCode::io>;
/// A device can run no more tasks, and the contents of its buffers are lost.
using DeviceLost = CodedError<ErrorCode::device_lost>;

}  // namespace yoke
