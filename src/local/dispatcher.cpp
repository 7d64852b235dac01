#include "local/dispatcher.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "local/scheduling_pass.hpp"

namespace yoke::local {

using detail::Clock;
using scheduler::Decision;
using scheduler::no_core;
using Stage = LocalTask::Stage;

namespace {

/// The task that this worker completed last. Dropping the reference waits for a cache line that the submitter holds, so
/// the worker puts that off until it has started polling for its next task.
thread_local std::shared_ptr<LocalTask> last_completed;

}  // namespace

Dispatcher::Dispatcher(std::unique_ptr<Engine> engine, const CoreLayout& layout, const DeviceOptions& options,
                       std::string_view name)
    : engine_(std::move(engine)),
      submissions_(options.queue_tasks, options.queue_bytes),
      pinned_cores_(layout.pinned_cores),
      scheduler_(layout.topology, options.memory_bytes, options.policy, options.pinning),
      workers_(engine_->is_host(),
               [this](unsigned core, Workers::HasWork has_posted_work) { return idle(core, has_posted_work); }) {
  if (options.trace) {
    std::vector<unsigned> numbers(options.threads);
    std::iota(numbers.begin(), numbers.end(), 0U);
    trace_.emplace(options.trace, name, layout.pinned_cores.empty() ? numbers : layout.pinned_cores, engine_->kind());
  }
  workers_.start(options.threads, layout.pinned_cores);
}

void Dispatcher::take_arrivals(SchedulingPass& pass) {
  for (LocalTask* task = submissions_.take_arrivals(); task != nullptr;)
    enter_graph(*std::exchange(task, task->next), pass);
}

void Dispatcher::finish_pass(SchedulingPass& pass) {
  while (LocalTask* task = pass.launched.pop()) workers_.at(task->leader).post(*task);
  for (const std::function<void()>& call : pass.calls) call();
  for (const auto& decided : pass.decided_buffers) decided->notify();
  LocalTask* task = pass.retired.pop();
  if (task) submissions_.wake_submitters();
  for (; task != nullptr; task = pass.retired.pop()) {
    const std::shared_ptr<LocalTask> last_reference = std::move(task->self);
    if (task->notified_early) continue;
    task->notify();
    if (task->threads > 0) continue;  // the task ran, so `run` has cleared its payload
    const detail::NonBlockingScope scope;
    task->payload.clear();
  }
}

void Dispatcher::submit(const std::shared_ptr<LocalTask>& task) {
  // A task that needs no core, or that may be refused for lack of memory, must not wait for a core to become free.
  const bool urgent = task->error || !task->kernel->has_work() || task->demand.min_bytes() > 0;
  const LocalStream* stream = task->early ? nullptr : task->stream;
  task->self = task;
  const bool worker_polling = submissions_.push(*task);
  // Skip the pass if another thread is sure to run one.
  if (worker_polling || (stream && stream->busy) || (saturated_ && !urgent)) return;
  run_pass(task->tenant ? current_core() : no_core, [](SchedulingPass&) {});
}

// A tenant's task prefers the core that submits it. The session's thread is about to sleep, and the OS woke it on a
// core that its client is not using. So the worker on that core can spin for the next task without slowing the client
// down.
unsigned Dispatcher::current_core() const {
  const auto found = std::ranges::find(pinned_cores_, static_cast<unsigned>(sched_getcpu()));
  return found == pinned_cores_.end() ? no_core : static_cast<unsigned>(found - pinned_cores_.begin());
}

void Dispatcher::submit_and_run_inline(const std::shared_ptr<LocalTask>& task) {
  bool launched_inline = false;
  task->self = task;
  run_pass(no_core, [&](SchedulingPass& pass) {
    pass.inline_task = task.get();
    pass.launched_inline = &launched_inline;
    enter_graph(*task, pass);
  });
  if (!launched_inline) return;
  const detail::NonBlockingScope scope;
  run(*task, nullptr);
}

void Dispatcher::enter_graph(LocalTask& task, SchedulingPass& pass) {
  task.serial = next_serial_++;
  task.hold();
  for (unsigned event = 0; event < task.external_events; ++event) {
    task.hold();
    scheduler_.external_wait_began(task);
  }
  for (const std::shared_ptr<LocalTask>& earlier : std::exchange(task.after, {})) {
    task.wait_for(*earlier, detail::Node::Link::carries_failure);
  }
  if (LocalStream* stream = task.stream) {
    if (LocalTask* before = std::exchange(stream->last, &task)) {
      task.wait_for(*before, detail::Node::Link::carries_failure);
      before->stream = nullptr;
    } else {
      if (stream->error && !task.error) task.error = detail::inherit(stream->error);
      task.demand.preferred_core = stream->core;
      stream->busy = true;
    }
  }
  for (const BufferUse& use : task.buffers) {
    ++use.allocation->users;
    use.allocation->accesses.add(task.self, use.access);
  }
  task.release();
  dependency_changed(task, pass);
}

void Dispatcher::dependency_changed(LocalTask& task, SchedulingPass& pass) {
  if (task.stage == Stage::finished && !task.is_held()) {
    task.stage = Stage::retired;
    pass.to_retire.push(task);
  } else if (task.stage != Stage::blocked) {
    return;
  } else if (!task.is_held()) {
    became_ready(task, pass);
  } else if (task.may_start_early() && !task.error && !task.early->is_enqueued) {
    // A task without work passes on the fences of its dependencies.
    task.kernel->has_work() ? became_ready(task, pass) : announce_enqueued(task, pass);
  }
}

void Dispatcher::became_ready(LocalTask& task, SchedulingPass& pass) {
  if (task.error || !task.kernel->has_work()) {
    task.stage = Stage::retired;
    pass.to_retire.push(task);
  } else {
    task.stage = Stage::waiting;
    scheduler_.submitted(task);
  }
}

void Dispatcher::decide(unsigned worker_core, SchedulingPass& pass) {
  while (true) {
    while (LocalTask* task = pass.to_retire.pop()) retire(*task, pass);
    const std::optional<Decision> decision = scheduler_.next(worker_core);
    if (!decision) return;
    act_on(*decision, pass);
  }
}

void Dispatcher::act_on(const Decision& decision, SchedulingPass& pass) {
  if (decision.kind == Decision::Kind::grant_buffer || decision.kind == Decision::Kind::refuse_buffer) {
    const bool granted = decision.kind == Decision::Kind::grant_buffer;
    pass.decided_buffers.push_back(static_cast<Allocation*>(decision.job)->decided);
    pass.decided_buffers.back()->mark_ended(
        granted ? nullptr
                : detail::make_failure(ErrorCode::out_of_memory, "a buffer " + describe_shortage_of(*decision.job)));
    return;
  }
  auto& task = static_cast<LocalTask&>(*decision.job);
  if (decision.kind == Decision::Kind::resume_task) return resume(task);
  if (decision.kind == Decision::Kind::refuse_task) {
    task.error = detail::make_failure(ErrorCode::out_of_memory,
                                      fmt::format("{}: {}", task.kernel->name, describe_shortage_of(task)));
    became_ready(task, pass);
    return;
  }
  task.stage = Stage::running;
  if (&task == pass.inline_task) {
    *pass.launched_inline = true;
  } else {
    pass.launched.push(task);
  }
}

void Dispatcher::run(LocalTask& task, const Worker* worker) {
  const std::span<const unsigned> cores = scheduler_.placement().team(task.leader);
  if (long_queue_.load(std::memory_order_relaxed)) task.prefetch_completion_flag();
  const Clock::time_point started = Clock::now();
  Preemption preemption(task, cores, started);
  ExecutionResult execution = engine_->execute(task, {workers_, cores, preemption});
  const Clock::time_point ended = Clock::now();
  const bool after_tiny_task = ended - started < std::chrono::nanoseconds(200);  // shorter than a pass
  prepare_pass(after_tiny_task);

  record_times(task, execution, preemption.first_cores(), started, ended);
  task.payload.clear();  // free the memory before the scheduler gives it to another task

  std::shared_ptr<LocalTask> hold = std::move(task.self);
  run_pass(
      worker ? worker->core() : no_core,
      [&](SchedulingPass& pass) {
        if (task.suspension) end_suspension(task);
        LocalTask::prefetch(static_cast<const LocalTask*>(scheduler_.likely_next()));
        if (execution.failure) task.error = std::move(execution.failure);
        if (task.is_held()) task.self = hold;
        scheduler_.finished(task);
        retire(task, pass);
      },
      after_tiny_task);
  if (worker) last_completed = std::move(hold);
}

void Dispatcher::record_times(LocalTask& task, const ExecutionResult& execution, std::span<const unsigned> cores,
                              Clock::time_point started, Clock::time_point ended) {
  const Clock::duration whole = ended - started;
  TaskTimes& times = task.times();
  times.queued = started - task.submitted;
  if (execution.kernel) {
    times.running = std::min(execution.kernel->length, whole);
    started += std::min(execution.kernel->delay, whole - times.running);
    ended = started + times.running;
  } else if (!task.kernel->is_transfer) {
    times.running = whole;
  }
  times.copying = whole - times.running;
  times.threads = task.threads;
  if (!trace_) return;
  trace_->record({task.kernel->name, cores, task.submitted, started, ended, task.demand.bytes_on(task.threads),
                  execution.failure != nullptr});
}

void Dispatcher::prepare_pass(bool after_tiny_task) const {
  if (!saturated_.load(std::memory_order_relaxed)) return;  // this core probably ran the last pass too
  // Tiny tasks run faster on one worker than on two that move the scheduler's state between their caches. So if another
  // worker holds the lock, sleep for a moment.
  if (after_tiny_task && long_queue_.load(std::memory_order_relaxed)) {
    for (int sleeps = 0; sleeps < 8 && lock_.held(); ++sleeps) std::this_thread::sleep_for(detail::spin_time);
    return;
  }
  constexpr std::size_t hot_lines = 5;  // the lock, and the start of the scheduler
  detail::prefetch_to_write(&lock_, hot_lines * detail::cache_line_bytes);
  submissions_.prefetch_for_release();
}

void Dispatcher::retire(LocalTask& task, SchedulingPass& pass) {
  task.stage = task.is_held() ? Stage::finished : Stage::retired;
  if (task.stage == Stage::finished) return;
  release_buffers(task);
  submissions_.release(task.host_input_bytes);
  if (!task.notified_early) {
    // On a lost device, report the loss rather than "skipped". A pool reruns only tasks that fail with `DeviceLost`.
    if (task.error && task.error->inherited && engine_->loss()) task.error = engine_->loss();
    if (task.threads == 0) task.times().queued = Clock::now() - task.submitted;
    task.mark_ended(task.error);
  }
  if (LocalStream* stream = task.stream) {
    stream->last = nullptr;
    stream->error = task.error;
    stream->core = task.leader;
    stream->busy = false;
    pass.stream_drained = true;
  }
  task.Node::retire([&](detail::Node& dependant) { dependency_changed(static_cast<LocalTask&>(dependant), pass); });
  pass.retired.push(task);
  release_tenant(task.tenant);
}

bool Dispatcher::cancel(LocalTask& task, IfRunning if_running) {
  bool stopped = false;
  LocalTask::Payload payload;
  run_pass(no_core, [&](SchedulingPass& pass) {
    if (task.stage == Stage::running && if_running == IfRunning::let_run) return;
    task.stop_requested = true;
    if (task.stage == Stage::running) interrupt(task);
    if (task.ended() || task.stage >= Stage::running) return;
    stopped = task.notified_early = true;
    task.error = detail::make_failure(ErrorCode::cancelled, fmt::format("{}: cancelled", task.kernel->name));
    task.times().queued = Clock::now() - task.submitted;
    task.mark_ended(task.error);
    payload = std::move(task.payload);
    release_buffers(task);
    if (task.stage == Stage::waiting) {
      scheduler_.cancelled(task);
      became_ready(task, pass);
    }
  });
  if (!stopped) return false;
  task.notify();
  const detail::NonBlockingScope scope;  // a closure may hold the device's last handle
  payload.clear();
  return true;
}

bool Dispatcher::idle(unsigned core, Workers::HasWork has_posted_work) {
  const bool polling = engine_->is_host() && detail::idle_worker_may_spin();
  if (polling) submissions_.start_polling();
  last_completed.reset();
  if (!polling) return false;
  const auto has_work = [&] {
    const LocalTask* arrival = submissions_.newest_arrival();
    LocalTask::prefetch(arrival);
    return arrival != nullptr || has_posted_work();
  };
  const std::shared_ptr<detail::Poller> client = std::exchange(detail::preferred_poller, {}).lock();
  const bool found_work = client ? client->watch_until(has_work) : detail::spin_if_it_has_paid(has_work);
  submissions_.stop_polling();
  if (!submissions_.newest_arrival()) return found_work;
  run_pass(core, [](SchedulingPass&) {});
  return true;
}

void Dispatcher::close_stream(LocalStream& stream) {
  run_pass(no_core, [&](SchedulingPass&) {
    if (stream.last) stream.last->stream = nullptr;
  });
}

DeviceStatus Dispatcher::status() {
  DeviceStatus status;
  run_pass(no_core, [&](SchedulingPass& pass) {
    decide(no_core, pass);
    status = {.queued = submissions_.tasks() - scheduler_.running(),
              .running = scheduler_.running(),
              .memory_used_bytes = scheduler_.memory().used(),
              .memory_peak_bytes = scheduler_.memory().peak,
              .memory_bytes = scheduler_.memory().budget};
  });
  return status;
}

void Dispatcher::close() {
  submissions_.wait_until_empty();
  workers_.stop();
}

}  // namespace yoke::local
