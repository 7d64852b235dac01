#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "c/handles.hpp"
#include "core/signature_text.hpp"

struct YokeTask {
  struct Given {
    yoke_type type = 0;
    std::vector<std::byte> host;
    std::optional<yoke::detail::DeviceBytes> resident;
  };

  std::string kernel;
  std::vector<Given> arguments;
  yoke::detail::Call call;
  std::exception_ptr first_mistake;
};

namespace yoke::c {
namespace {

using detail::Role;

template <class Step>
void amend(yoke_task* task, const Step& step) noexcept {
  try {
    if (task && !task->first_mistake) step();
  } catch (...) {
    task->first_mistake = std::current_exception();
  }
}

/// Empty if the argument fits.
std::string misfit(const YokeTask::Given& argument, const detail::Parameter& parameter) {
  if (argument.type != type_of(parameter)) return "is of " + type_name(argument.type);
  const bool needs_buffer = parameter.role == Role::out || parameter.role == Role::in_out;
  if (parameter.role != Role::in && argument.resident.has_value() != needs_buffer) {
    return needs_buffer ? "is not a buffer" : "is a buffer";
  }
  const bool is_one = argument.host.size() == parameter.element_bytes;
  return parameter.role == Role::value && !is_one ? "is not one element" : "";
}

detail::Argument erase_argument(YokeTask::Given& argument, Role role) {
  if (argument.resident) return std::move(*argument.resident);
  if (role != Role::value) return HostData<std::byte>(std::move(argument.host)).erased();
  detail::ValueBytes value{};
  std::ranges::copy(argument.host, value.begin());
  return value;
}

YokeEvent submit_task(const YokeQueue& queue, YokeTask& task) {
  if (task.first_mistake) std::rethrow_exception(task.first_mistake);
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
    const std::string flaw = misfit(task.arguments[index], parameters[index]);
    if (!flaw.empty()) throw refusal(fmt::format("argument {} {}", index + 1, flaw));
    task.call.arguments.push_back(erase_argument(task.arguments[index], parameters[index].role));
  }
  return submit(queue.queue(), std::move(task.call), has_result ? type_of(parameters.back()) : 0);
}

}  // namespace

extern "C" {

yoke_task* yoke_task_new(const char* kernel) {
  auto* task = new (std::nothrow) YokeTask;
  amend(task, [&] { task->kernel = given(kernel, "the kernel's name"); });
  return task;
}

void yoke_task_add(yoke_task* task, yoke_type type, const void* elements, size_t size) {
  amend(task, [&] {
    const std::span<const std::byte> bytes = host_bytes(type, elements, size);
    task->arguments.push_back({type, {bytes.begin(), bytes.end()}});
  });
}

void yoke_task_add_buffer(yoke_task* task, const yoke_buffer* buffer) {
  amend(task, [&] { task->arguments.push_back({given(buffer, "a task's buffer")->type, {}, buffer->bytes.erased()}); });
}

void yoke_task_threads(yoke_task* task, int count) {
  amend(task, [&] {
    if (count < 0) throw InvalidArgument(fmt::format("{}: a task cannot run on {} threads", task->kernel, count));
    task->call.threads = count;
  });
}

void yoke_task_priority(yoke_task* task, int level) {
  amend(task, [&] { task->call.priority = level; });
}

void yoke_task_after(yoke_task* task, const yoke_event* event) {
  amend(task, [&] { task->call.after.push_back(given(event, "the event to follow")->event.erased()); });
}

void yoke_task_free(yoke_task* task) { delete task; }

yoke_status yoke_submit(const yoke_queue* queue, yoke_task* task, yoke_event** event) {
  const std::unique_ptr<YokeTask> owned(task);
  return hand_out_event(event, [&] { return submit_task(*given(queue, "the queue"), *given(task, "the task")); });
}
}

}  // namespace yoke::c
