#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "yoke/export.h"

namespace yoke {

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

/// The base of everything that yoke throws. The message says who refused, what it got and what it needs.
class YOKE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

template <ErrorCode Code>
class YOKE_API CodedError : public Error {
 public:
  explicit CodedError(const std::string& message) : Error(Code, message) {}
};

/// An argument or option that can never work.
using InvalidArgument = CodedError<ErrorCode::invalid_argument>;
/// A call from a place that forbids it: blocking in a kernel or callback, or using an inherited handle after `fork`.
using InvalidOperation = CodedError<ErrorCode::invalid_operation>;
/// A task or buffer that the device's memory budget cannot hold.
using OutOfMemory = CodedError<ErrorCode::out_of_memory>;
/// A kernel threw, or a task that this one depends on failed.
using TaskFailed = CodedError<ErrorCode::task_failed>;
using Cancelled = CodedError<ErrorCode::cancelled>;
/// Malformed data in a user's file or record.
using BadInput = CodedError<ErrorCode::bad_input>;
/// The system refused to open, read or write something.
using IoError = CodedError<ErrorCode::io>;
/// A device can run nothing more, and its buffers are gone.
using DeviceLost = CodedError<ErrorCode::device_lost>;

}  // namespace yoke
