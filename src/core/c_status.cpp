#include "core/c_status.hpp"

#include <fmt/format.h>

#include <new>

namespace yoke::detail {
namespace {

static_assert(YOKE_INVALID_ARGUMENT == static_cast<int>(ErrorCode::invalid_argument) &&
              YOKE_DEVICE_LOST == static_cast<int>(ErrorCode::device_lost));

std::string& thread_message() {
  thread_local std::string message;
  return message;
}

}  // namespace

yoke_status current_status() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return yoke_fail(static_cast<yoke_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return yoke_fail(YOKE_OUT_OF_MEMORY, "the system is out of memory");
  } catch (const std::exception& error) {
    return yoke_fail(YOKE_TASK_FAILED, error.what());
  } catch (...) {
    return yoke_fail(YOKE_TASK_FAILED, "something other than an exception was thrown");
  }
}

void call_checked(FunctionRef<yoke_status()> function) {
  // Save and restore the thread's message. A plan runs on the submitting thread, and a call that succeeds must leave
  // that thread's last message as it was.
  std::string other = std::exchange(thread_message(), {});
  const yoke_status status = function();
  other.swap(thread_message());
  if (status == YOKE_OK) return;
  const bool is_ours = status >= YOKE_INVALID_ARGUMENT && status <= YOKE_DEVICE_LOST;
  raise({is_ours ? static_cast<ErrorCode>(status) : ErrorCode::task_failed,
         other.empty() ? fmt::format("failed with status {}", status) : other});
}

}  // namespace yoke::detail

const char* yoke_message() { return yoke::detail::thread_message().c_str(); }

yoke_status yoke_fail(yoke_status status, const char* message) {
  try {
    yoke::detail::thread_message() = message ? message : "";
  } catch (const std::bad_alloc&) {
    yoke::detail::thread_message().clear();
  }
  return status;
}
