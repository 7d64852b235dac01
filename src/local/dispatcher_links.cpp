// The dispatcher's dependencies on events elsewhere, and on work that a GPU has only enqueued.

#include "local/scheduling_pass.hpp"

namespace yoke::local {

void Dispatcher::wait_for_external(const std::shared_ptr<LocalTask>& task,
                                   const std::shared_ptr<detail::EventState>& event, bool is_early) {
  // The event's two reports may arrive in either order. This dispatcher's lock guards what they have said.
  enum class Reported : std::uint8_t { nothing, enqueued, ended };
  const auto reported = is_early ? std::make_shared<Reported>(Reported::nothing) : nullptr;
  auto* earlier = is_early ? dynamic_cast<LocalTask*>(event.get()) : nullptr;
  if (const std::shared_ptr<Dispatcher> other = earlier ? earlier->dispatcher_unless_ended() : nullptr) {
    other->listen_for_enqueuing(*earlier, [self = shared_from_this(), task, reported](const detail::Fences& fences) {
      self->run_pass(scheduler::no_core, [&](SchedulingPass& pass) {
        if (*reported == Reported::ended) return;
        *reported = Reported::enqueued;
        task->early->add_enqueued(fences);
        self->dependency_changed(*task, pass);
      });
    });
  }
  event->on_end([self = shared_from_this(), task, event, reported] {
    self->run_pass(scheduler::no_core, [&](SchedulingPass& pass) {
      if (reported && std::exchange(*reported, Reported::ended) == Reported::enqueued)
        --task->early->enqueued_predecessors;
      self->scheduler_.external_wait_ended(*task);
      --task->external_events;
      task->release(event->failure());
      self->dependency_changed(*task, pass);
    });
  });
}

void Dispatcher::listen_for_enqueuing(LocalTask& task, std::function<void(const detail::Fences&)> listener) {
  run_pass(scheduler::no_core, [&](SchedulingPass& pass) {
    if (!task.early) return;
    if (task.early->is_enqueued) {
      pass.calls.emplace_back([&listener, fences = task.early->fences] { listener(fences); });
    } else {
      task.early->listeners.push_back(std::move(listener));
    }
  });
}

void Dispatcher::task_enqueued(LocalTask& task, std::shared_ptr<detail::Fence> fence) {
  run_pass(scheduler::no_core, [&](SchedulingPass& pass) {
    task.early->fences = {std::move(fence)};
    announce_enqueued(task, pass);
  });
}

void Dispatcher::announce_enqueued(LocalTask& task, SchedulingPass& pass) {
  for (auto& listener : std::exchange(task.early->listeners, {})) {
    pass.calls.emplace_back([listener = std::move(listener), fences = task.early->fences] { listener(fences); });
  }
  task.mark_enqueued([&](detail::Node& dependant) { dependency_changed(static_cast<LocalTask&>(dependant), pass); });
}

}  // namespace yoke::local
