#include "events.hpp"

#include <condition_variable>
#include <mutex>

#include "gil.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// A queue of the IDs of completed tasks. Workers push to it and a Python thread drains it, so no worker needs the GIL.
class CompletionQueue {
 public:
  /// Pushes `id` when the task completes.
  void watch(const NativeEvent& task, std::uint64_t id) {
    task.event.then([this, id](const Event& /*ended*/) {
      const std::scoped_lock guard(mutex_);
      ids_.push_back(id);
      not_empty_.notify_one();
    });
  }

  /// Blocks until the queue is not empty, and removes and returns all IDs.
  std::vector<std::uint64_t> take() {
    std::unique_lock guard(mutex_);
    not_empty_.wait(guard, [this] { return !ids_.empty(); });
    return std::exchange(ids_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::vector<std::uint64_t> ids_;
};

/// Waits for the task, for at most `seconds` if given, and checks for signals meanwhile. Returns false on timeout.
bool wait_for_completion(const NativeEvent& task, std::optional<double> seconds) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point start = Clock::now();
  while (!task.event.ready()) {
    handle_signals();
    Seconds slice = signal_poll_interval;
    if (seconds) slice = std::min<Seconds>(Seconds(*seconds) - (Clock::now() - start), slice);
    if (!(slice.count() > 0)) return false;
    without_gil([&] { return task.event.wait_for(std::chrono::ceil<std::chrono::nanoseconds>(slice)); });
  }
  return true;
}

/// Returns the task's result as bytes, or `None`. Every call returns a view of the same memory.
nb::object result_of(const NativeEvent& task) {
  task.event.wait();
  if (!task.result) return nb::none();
  return array_over<std::uint8_t>(task.result->elements, task.result);
}

}  // namespace

void bind_events(nb::module_& module) {
  nb::class_<NativeEvent>(module, "Event")
      .def("wait_for", wait_for_completion, nb::arg("seconds").none())
      .def("result", result_of)
      .def(
          "cancel", [](const NativeEvent& task) { return task.event.cancel(); }, nb::call_guard<WithoutGil>());

  nb::class_<CompletionQueue>(module, "CompletionQueue")
      .def("watch", &CompletionQueue::watch)
      .def("take", &CompletionQueue::take, nb::call_guard<WithoutGil>());
  // The queue is never freed: tasks may complete while the process exits, and in the child of a fork its mutex may be
  // locked.
  module.def(
      "new_completion_queue", [] { return new CompletionQueue; }, nb::rv_policy::reference);
}

}  // namespace yoke::python
