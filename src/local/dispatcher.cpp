#include "local/dispatcher.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "local/turn.hpp"

namespace yoke::local {

using detail::Clock;
using scheduler::Decision;
using scheduler::no_core;
using Stage = LocalTask::Stage;

namespace {

/// Letting go of a task waits for its submitter's cache, so a worker does it once it is watching for the next.
thread_local std::shared_ptr<LocalTask> just_ended;

}  // namespace

Dispatcher::Dispatcher(std::unique_ptr<Engine> engine, const Layout& layout, const DeviceOptions& options,
                       std::string_view name)
    : engine_(std::move(engine)),
      intake_(options.queue_tasks, options.queue_bytes),
      pinned_cores_(layout.pinned_cores),
      scheduler_(layout.topology, options.memory_bytes, options.policy, options.pinning),
      workers_(options.threads, engine_->is_host(),
               [this](unsigned core, Workers::HasErrand has_errand) { return idle(core, has_errand); }) {
  if (options.trace) {
    std::vector<unsigned> numbers(options.threads);
    std::iota(numbers.begin(), numbers.end(), 0U);
    trace_.emplace(options.trace, name, layout.pinned_cores.empty() ? numbers : layout.pinned_cores, engine_->kind());
  }
  workers_.start(layout.pinned_cores);
}

void Dispatcher::take_arrivals(Turn& turn) {
  for (LocalTask* task = intake_.take_arrivals(); task != nullptr;) enter_graph(*std::exchange(task, task->next), turn);
}

void Dispatcher::follow_up(Turn& turn) {
  while (LocalTask* task = turn.launched.pop()) workers_.post(task->leader, *task);
  for (const auto& answer : turn.answered) answer->notify();
  LocalTask* task = turn.retired.pop();
  if (task) intake_.wake_submitters();
  for (; task != nullptr; task = turn.retired.pop()) {
    const std::shared_ptr<LocalTask> last_hold = std::move(task->self);
    if (task->notified_early) continue;
    task->notify();
    if (task->threads > 0) continue;  // it ran, and has cleared its payload
    const detail::NonBlockingScope scope;
    task->payload.clear();
  }
}

void Dispatcher::submit(const std::shared_ptr<LocalTask>& task) {
  // A task that may be refused, or that needs no core, must not wait for a core to come free.
  const bool urgent = task->doom || !task->kernel->has_work() || task->demand.least_bytes() > 0;
  const LocalStream* stream = task->stream;
  task->self = task;
  const bool watched = intake_.push(*task);
  if (watched || (stream && stream->busy) || (saturated_ && !urgent)) return;
  take_turn(task->share ? own_core() : no_core, [](Turn&) {});
}

// A session's thread is about to sleep, and was woken on a core that its client is not using. The worker there can spin
// for the client's next task without being in its way.
unsigned Dispatcher::own_core() const {
  const auto found = std::ranges::find(pinned_cores_, static_cast<unsigned>(sched_getcpu()));
  return found == pinned_cores_.end() ? no_core : static_cast<unsigned>(found - pinned_cores_.begin());
}

void Dispatcher::submit_and_help(const std::shared_ptr<LocalTask>& task) {
  bool claimed = false;
  task->self = task;
  take_turn(no_core, [&](Turn& turn) {
    turn.claim = task.get();
    turn.claimed = &claimed;
    enter_graph(*task, turn);
  });
  if (!claimed) return;
  const detail::NonBlockingScope scope;
  run(*task, no_core);
}

void Dispatcher::outside_event_ended(LocalTask& task, const detail::FailurePtr& failure) {
  take_turn(no_core, [&](Turn& turn) {
    scheduler_.outside_wait_ended(task);
    --task.outside_events;
    if (task.release(failure)) became_ready(task, turn);
  });
}

void Dispatcher::enter_graph(LocalTask& task, Turn& turn) {
  task.serial = submissions_++;
  task.hold();
  for (unsigned event = 0; event < task.outside_events; ++event) {
    task.hold();
    scheduler_.outside_wait_began(task);
  }
  for (const std::shared_ptr<LocalTask>& earlier : std::exchange(task.after, {})) {
    task.wait_for(*earlier, detail::Node::Link::carries_failure);
  }
  if (LocalStream* stream = task.stream) {
    if (LocalTask* before = std::exchange(stream->last, &task)) {
      task.wait_for(*before, detail::Node::Link::carries_failure);
      before->stream = nullptr;
    } else {
      if (stream->doom && !task.doom) task.doom = detail::inherit(stream->doom);
      task.demand.preferred_core = stream->core;
      stream->busy = true;
    }
  }
  for (const BufferUse& use : task.buffers) {
    ++use.allocation->users;
    use.allocation->accesses.add(task.self, use.access);
  }
  if (task.release()) became_ready(task, turn);
}

void Dispatcher::became_ready(LocalTask& task, Turn& turn) {
  if (task.doom || !task.kernel->has_work()) {
    task.stage = Stage::retired;
    turn.to_retire.push(task);
  } else {
    task.stage = Stage::waiting;
    scheduler_.submitted(task);
  }
}

void Dispatcher::decide(unsigned worker_core, Turn& turn) {
  while (true) {
    while (LocalTask* task = turn.to_retire.pop()) retire(*task, turn);
    const std::optional<Decision> decision = scheduler_.next(worker_core);
    if (!decision) return;
    act_on(*decision, turn);
  }
}

void Dispatcher::act_on(const Decision& decision, Turn& turn) {
  if (decision.kind == Decision::Kind::grant_buffer || decision.kind == Decision::Kind::refuse_buffer) {
    const bool granted = decision.kind == Decision::Kind::grant_buffer;
    turn.answered.push_back(static_cast<Allocation*>(decision.job)->answer);
    turn.answered.back()->mark_ended(
        granted ? nullptr : detail::make_failure(ErrorCode::out_of_memory, "a buffer " + shortage(*decision.job)));
    return;
  }
  auto& task = static_cast<LocalTask&>(*decision.job);
  if (decision.kind == Decision::Kind::refuse_task) {
    task.doom =
        detail::make_failure(ErrorCode::out_of_memory, fmt::format("{}: {}", task.kernel->name, shortage(task)));
    became_ready(task, turn);
    return;
  }
  task.stage = Stage::running;
  if (&task == turn.claim) {
    *turn.claimed = true;
  } else {
    turn.launched.push(task);
  }
}

void Dispatcher::run(LocalTask& task, unsigned worker_core) {
  const std::span<const unsigned> cores = scheduler_.placement().team(task.leader);
  if (flooded_.load(std::memory_order_relaxed)) task.prefetch_end();
  const Clock::time_point started = Clock::now();
  Execution execution = engine_->execute(task, workers_, cores);
  const Clock::time_point ended = Clock::now();
  const bool hurried = ended - started < std::chrono::nanoseconds(200);  // shorter than a turn
  prepare_turn(hurried);

  record_times(task, execution, started, ended);
  task.payload.clear();  // its memory must be gone before the budget hands it to another

  std::shared_ptr<LocalTask> hold = std::move(task.self);
  take_turn(
      worker_core,
      [&](Turn& turn) {
        LocalTask::prefetch(static_cast<const LocalTask*>(scheduler_.likely_next()));
        task.doom = std::move(execution.failure);
        scheduler_.finished(task);
        retire(task, turn);
      },
      hurried);
  if (worker_core != no_core) just_ended = std::move(hold);
}

void Dispatcher::record_times(LocalTask& task, const Execution& execution, Clock::time_point started,
                              Clock::time_point ended) {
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
  trace_->record({task.kernel->name, scheduler_.placement().team(task.leader), task.submitted, started, ended,
                  task.demand.bytes_on(task.threads), execution.failure != nullptr});
}

void Dispatcher::prepare_turn(bool hurried) const {
  if (!saturated_.load(std::memory_order_relaxed)) return;  // then this core most likely took the last turn too
  // Tiny tasks go faster on one worker than on two that pass the scheduler between their caches.
  if (hurried && flooded_.load(std::memory_order_relaxed)) {
    for (int naps = 0; naps < 8 && lock_.held(); ++naps) std::this_thread::sleep_for(detail::spin_time);
    return;
  }
  constexpr std::size_t hot_lines = 5;  // the lock, and the start of the scheduler
  detail::prefetch_to_write(&lock_, hot_lines * detail::cache_line_bytes);
  intake_.prepare_to_leave();
}

void Dispatcher::retire(LocalTask& task, Turn& turn) {
  task.stage = Stage::retired;
  release_buffers(task);
  intake_.leave(task.carried_bytes);
  if (!task.notified_early) {
    // A pool reruns what fails with `DeviceLost`, but not what is skipped.
    if (task.doom && task.doom->inherited && engine_->loss()) task.doom = engine_->loss();
    if (task.threads == 0) task.times().queued = Clock::now() - task.submitted;
    task.mark_ended(task.doom);
  }
  if (LocalStream* stream = task.stream) {
    stream->last = nullptr;
    stream->doom = task.doom;
    stream->core = task.leader;
    stream->busy = false;
    turn.stream_drained = true;
  }
  task.Node::retire([&](detail::Node& dependant) { became_ready(static_cast<LocalTask&>(dependant), turn); });
  turn.retired.push(task);
  release_account(task.share);
}

bool Dispatcher::cancel(LocalTask& task) {
  bool stopped = false;
  LocalTask::Payload payload;
  take_turn(no_core, [&](Turn& turn) {
    task.stop_requested = true;
    if (task.stage == Stage::running) engine_->interrupt(task.leader);
    if (task.ended() || task.stage == Stage::running || task.stage == Stage::retired) return;
    stopped = task.notified_early = true;
    task.doom = detail::make_failure(ErrorCode::cancelled, fmt::format("{}: cancelled", task.kernel->name));
    task.times().queued = Clock::now() - task.submitted;
    task.mark_ended(task.doom);
    payload = std::move(task.payload);
    release_buffers(task);
    if (task.stage == Stage::waiting) {
      scheduler_.cancelled(task);
      became_ready(task, turn);
    }
  });
  if (!stopped) return false;
  task.notify();
  const detail::NonBlockingScope scope;  // a closure may hold the device's last handle
  payload.clear();
  return true;
}

bool Dispatcher::idle(unsigned core, Workers::HasErrand has_errand) {
  const bool watching = engine_->is_host() && detail::idle_worker_may_spin();
  if (watching) intake_.start_watching();
  just_ended.reset();
  if (!watching) return false;
  const auto has_work = [&] {
    const LocalTask* arrival = intake_.newest_arrival();
    LocalTask::prefetch(arrival);
    return arrival != nullptr || has_errand();
  };
  const std::shared_ptr<detail::Poller> client = std::exchange(detail::preferred_poller, {}).lock();
  const bool roused = client ? client->watch_until(has_work) : detail::spin_until(has_work);
  intake_.stop_watching();
  if (!intake_.newest_arrival()) return roused;
  take_turn(core, [](Turn&) {});
  return true;
}

void Dispatcher::close_stream(LocalStream& stream) {
  take_turn(no_core, [&](Turn&) {
    if (stream.last) stream.last->stream = nullptr;
  });
}

DeviceStatus Dispatcher::status() {
  DeviceStatus status;
  take_turn(no_core, [&](Turn& turn) {
    decide(no_core, turn);
    status = {.queued = intake_.tasks() - scheduler_.running(),
              .running = scheduler_.running(),
              .memory_used_bytes = scheduler_.memory().used(),
              .memory_peak_bytes = scheduler_.memory().peak,
              .memory_bytes = scheduler_.memory().budget};
  });
  return status;
}

void Dispatcher::close() {
  intake_.wait_until_empty();
  workers_.stop();
}

}  // namespace yoke::local
