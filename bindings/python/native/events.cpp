#include "events.hpp"

#include <condition_variable>
#include <mutex>

#include "gil.hpp"
#include "values.hpp"

namespace yoke::python {
namespace {

/// Tells a Python thread which tasks have ended, so that no worker ever needs the interpreter's lock.
class Endings {
 public:
  void watch(const Outcome& outcome, std::uint64_t ticket) {
    outcome.event.then([this, ticket](const Event& /*ended*/) {
      const std::scoped_lock guard(mutex_);
      tickets_.push_back(ticket);
      some_ended_.notify_one();
    });
  }

  std::vector<std::uint64_t> take() {
    std::unique_lock guard(mutex_);
    some_ended_.wait(guard, [this] { return !tickets_.empty(); });
    return std::exchange(tickets_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable some_ended_;
  std::vector<std::uint64_t> tickets_;
};

bool wait_for_end(const Outcome& outcome, std::optional<double> seconds) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point start = Clock::now();
  while (!outcome.event.ready()) {
    handle_signals();
    Seconds slice = signal_delay;
    if (seconds) slice = std::min<Seconds>(Seconds(*seconds) - (Clock::now() - start), slice);
    if (!(slice.count() > 0)) return false;
    without_gil([&] { return outcome.event.wait_for(std::chrono::ceil<std::chrono::nanoseconds>(slice)); });
  }
  return true;
}

/// Each call gives a view of the same memory.
nb::object result_of(const Outcome& outcome) {
  outcome.event.wait();
  if (!outcome.result) return nb::none();
  return array_over<std::uint8_t>(outcome.result->elements, outcome.result);
}

}  // namespace

void bind_events(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def("wait_for", wait_for_end, nb::arg("seconds").none())
      .def("result", result_of)
      .def(
          "cancel", [](const Outcome& outcome) { return outcome.event.cancel(); }, nb::call_guard<WithoutGil>());

  nb::class_<Endings>(module, "Endings")
      .def("watch", &Endings::watch)
      .def("take", &Endings::take, nb::call_guard<WithoutGil>());
  // Never freed: tasks may end while the process exits, and the child of a fork may find the lock taken.
  module.def(
      "new_endings", [] { return new Endings; }, nb::rv_policy::reference);
}

}  // namespace yoke::python
