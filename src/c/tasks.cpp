// The task functions of yoke.h.

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "c/handles.hpp"
#include "core/signature_text.hpp"

/// A task under construction. Its arguments are checked at submission, when the device supplies the kernel's signature.
struct YokeTask {
  /// A copy of host data, or a buffer.
  struct Argument {
    yoke_type type = 0;
    std::vector<std::byte> host;
    std::optional<yoke::detail::DeviceBytes> buffer;
  };

  std::string kernel;
  std::vector<Argument> arguments;
  yoke::detail::Call call;
  std::exception_ptr first_error;
};

namespace yoke::c {
namespace {

using detail::Role;

/// Runs `step` unless an earlier step has failed, and keeps its exception for `yoke_submit` to report.
template <class Step>
void update_task(yoke_task* task, const Step& step) noexcept {
  try {
    if (task && !task->first_error) step();
  } catch (...) {
    task->first_error = std::current_exception();
  }
}

/// Says why `argument` does not match `parameter`, or returns an empty string if it does.
std::string argument_mismatch(const YokeTask::Argument& argument, const detail::Parameter& parameter) {
  if (!are_alike(argument.type, type_of(parameter))) return "is of " + type_name(argument.type);
  const bool needs_buffer = parameter.role == Role::out || parameter.role == Role::in_out;
  if (parameter.role != Role::in && argument.buffer.has_value() != needs_buffer) {
    return needs_buffer ? "is not a buffer" : "is a buffer";
  }
  const bool is_one = argument.host.size() == parameter.element_bytes;
  return parameter.role == Role::value && !is_one ? "is not one element" : "";
}

detail::Argument erase_argument(YokeTask::Argument& argument, Role role) {
  if (argument.buffer) return std::move(*argument.buffer);
  if (role != Role::value) return HostData<std::byte>(std::move(argument.host)).erased();
  detail::ValueBytes value{};
  std::ranges::copy(argument.host, value.begin());
  return value;
}

YokeEvent submit_task(const YokeQueue& queue, YokeTask& task) {
  if (task.first_error) std::rethrow_exception(task.first_error);
  task.call.signature = queue.device.signature_of(task.kernel);
  const std::span<const detail::Parameter> parameters = task.call.signature.parameters;
  const bool has_result = !parameters.empty() && parameters.back().role == Role::result;
  const auto refusal = [&](const std::string& cause) {
    return InvalidArgument(
        fmt::format("{}: {}; the kernel's parameters are ({})", task.kernel, cause, describe(parameters)));
  };
  if (task.arguments.size() + (has_result ? 1 : 0) != parameters.size()) {
    throw refusal(fmt::format("it got {} argument{}", task.arguments.size(), task.arguments.size() == 1 ? "" : "s"));
  }
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const std::string mismatch = argument_mismatch(task.arguments[index], parameters[index]);
    if (!mismatch.empty()) throw refusal(fmt::format("argument {} {}", index + 1, mismatch));
    task.call.arguments.push_back(erase_argument(task.arguments[index], parameters[index].role));
  }
  return submit(queue.queue(), std::move(task.call), has_result ? type_of(parameters.back()) : 0);
}

}  // namespace

extern "C" {

YOKE_API yoke_task* yoke_task_new(const char* kernel) {
  auto* task = new (std::nothrow) YokeTask;
  update_task(task, [&] { task->kernel = non_null(kernel, "the kernel's name"); });
  return task;
}

YOKE_API void yoke_task_add(yoke_task* task, yoke_type type, const void* elements, size_t size) {
  update_task(task, [&] {
    const std::span<const std::byte> bytes = host_bytes(type, elements, size);
    task->arguments.push_back({type, {bytes.begin(), bytes.end()}});
  });
}

YOKE_API void yoke_task_add_buffer(yoke_task* task, const yoke_buffer* buffer) {
  update_task(task, [&] {
    task->arguments.push_back({non_null(buffer, "a task's buffer")->type, {}, buffer->bytes.erased()});
  });
}

YOKE_API void yoke_task_threads(yoke_task* task, int count) {
  update_task(task, [&] {
    if (count < 0) throw InvalidArgument(fmt::format("{}: a task cannot run on {} threads", task->kernel, count));
    task->call.threads = count;
  });
}

YOKE_API void yoke_task_priority(yoke_task* task, int level) {
  update_task(task, [&] { task->call.priority = level; });
}

YOKE_API void yoke_task_after(yoke_task* task, const yoke_event* event) {
  update_task(task, [&] { task->call.after.push_back(non_null(event, "the event to follow")->event.erased()); });
}

YOKE_API void yoke_task_free(yoke_task* task) { delete task; }

YOKE_API yoke_status yoke_submit(const yoke_queue* queue, yoke_task* task, yoke_event** event) {
  const std::unique_ptr<YokeTask> owned(task);
  return return_optional_event(event,
                               [&] { return submit_task(*non_null(queue, "the queue"), *non_null(task, "the task")); });
}
}

}  // namespace yoke::c
