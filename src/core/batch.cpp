// Implements `Queue::submit_batch`. On a CPU in this process, small tasks are collected in groups. A group is submitted
// as one task for each thread, and those tasks take calls from it until none is left.

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <deque>
#include <mutex>

#include "core/backend.hpp"
#include "core/event_state.hpp"
#include "core/invocation.hpp"

namespace yoke {
namespace {

using detail::Call;
using detail::ErasedKernel;

/// An event that completes when all of its parts have. It has the first error among them.
class AllParts final : public detail::EventState {
 public:
  static Event of(const std::vector<Event>& parts) {
    const auto all = std::make_shared<AllParts>();
    all->parts_ = parts;
    all->unfinished_ += parts.size();
    for (const Event& part : parts) part.erased()->on_end([all] { all->part_ended(); });
    all->part_ended();
    return Event(all);
  }

  bool cancel() override {
    std::unique_lock guard(mutex_);
    const std::vector<Event> parts = parts_;
    guard.unlock();
    const detail::NonBlockingScope scope;  // so that it does not wait for a server's answer to each part
    bool none_started = !parts.empty();
    std::for_each(parts.rbegin(), parts.rend(),
                  [&](const Event& part) { none_started = part.cancel() && none_started; });
    return none_started;
  }

 private:
  void part_ended() {
    if (--unfinished_ > 0) return;
    std::unique_lock guard(mutex_);
    const std::vector<Event> parts = std::exchange(parts_, {});
    guard.unlock();
    const auto failed = std::ranges::find_if(parts, [](const Event& part) { return !!part.erased()->failure(); });
    end(failed == parts.end() ? nullptr : failed->erased()->failure());
  }

  std::mutex mutex_;
  std::vector<Event> parts_;
  std::atomic<std::size_t> unfinished_{1};
};

/// Calls of equal priority that need one thread each, and have only values as arguments.
struct CallGroup {
  struct Entry {
    const ErasedKernel* kernel;
    std::shared_ptr<const ErasedKernel> closure;
    std::vector<detail::Argument> arguments;
  };

  /// Runs calls until none is left, and then throws the first error among those that it ran.
  void run(Team& team, unsigned threads) {
    detail::FailurePtr failure;
    // Claims shrink towards the end, so that all threads finish together.
    for (std::size_t claim = 1, first = 0; (first = next.fetch_add(claim)) < entries.size();) {
      const std::size_t end = std::min(first + claim, entries.size());
      for (const Entry& entry : std::span(entries).subspan(first, end - first)) {
        team.throw_if_cancelled();
        detail::FailurePtr own = run_one(entry, team);
        if (!failure) failure = std::move(own);
      }
      claim = 1 + (entries.size() - end) / (8 * std::size_t{threads});
    }
    if (failure) detail::raise(*failure);
  }

  static detail::FailurePtr run_one(const Entry& entry, Team& team) try {
    std::array<detail::Operand, detail::max_parameters> operands;
    std::ranges::transform(entry.arguments, operands.begin(), detail::operand_of);
    fesetmode(FE_DFL_MODE);
    entry.kernel->cpu(team, std::span(operands).first(entry.arguments.size()));
    return nullptr;
  } catch (...) {
    return detail::current_failure(entry.kernel->name);
  }

  std::vector<Entry> entries;
  double work = 0;
  int priority = 0;
  std::atomic<std::size_t> next{0};
};

/// Collects the tasks of one batch, and submits them singly or in groups.
class BatchBuilder {
 public:
  /// `kernels` is null if the queue's tasks cannot be grouped.
  BatchBuilder(const Queue& queue, const Registry* kernels, unsigned threads)
      : queue_(queue), kernels_(kernels), threads_(threads) {}

  void add(Call&& call) {
    const ErasedKernel* kernel = groupable_kernel(call);
    const std::optional<Plan> plan = kernel ? detail::try_plan(kernel->plan, call) : std::nullopt;
    if (!plan || plan->max_threads > 1 || plan->scratch_bytes > 0 || plan->scratch_bytes_per_thread > 0 ||
        !std::isfinite(plan->work) || plan->work < 0) {
      add_part(queue_.submit(Task<void>(std::move(call))));
      return;
    }
    const std::size_t group_size = 256 * std::size_t{threads_};
    if (group_ && (group_->entries.size() == group_size || group_->priority != call.priority)) submit_group();
    if (!group_) {
      group_ = std::make_shared<CallGroup>();
      group_->entries.reserve(group_size);
      group_->priority = call.priority;
    }
    group_->entries.push_back({kernel, std::move(call.closure), std::move(call.arguments)});
    group_->work += plan->work;
  }

  Event finish() {
    if (group_) submit_group();
    return AllParts::of({parts_.begin(), parts_.end()});
  }

 private:
  /// Forgets the oldest parts once they have succeeded, so that a long batch takes no more memory than the queue.
  void add_part(Event part) {
    // One completed part stays, by which `cancel` knows that the batch has started.
    while (parts_.size() > 1 && parts_[0].ready() && parts_[1].ready() && !parts_[0].erased()->failure())
      parts_.pop_front();
    parts_.push_back(std::move(part));
  }

  /// Returns the call's kernel, or null if the call needs the scheduler's attention.
  const ErasedKernel* groupable_kernel(const Call& call) {
    const auto is_value = [](const detail::Argument& argument) { return argument.index() == 0; };
    if (!kernels_ || call.threads > 1 || !call.after.empty() || !std::ranges::all_of(call.arguments, is_value) ||
        call.arguments.size() != call.signature.parameters.size())
      return nullptr;
    if (call.closure) return call.closure.get();
    if (!latest_ || latest_->name != call.signature.name) {
      latest_ = kernels_->has(call.signature.name) ? &kernels_->named(call.signature.name) : nullptr;
    }
    const bool suits = latest_ != nullptr && latest_->cpu &&
                       std::ranges::equal(latest_->parameters, call.signature.parameters, &detail::Parameter::matches);
    return suits ? latest_ : nullptr;
  }

  void submit_group() {
    const std::shared_ptr<CallGroup> group = std::exchange(group_, nullptr);
    const auto threads = static_cast<unsigned>(std::min<std::size_t>(threads_, group->entries.size()));
    const auto runner = std::make_shared<ErasedKernel>(
        ErasedKernel{.name = group->entries[0].kernel->name,
                     .plan = [work = group->work / threads](std::span<detail::Operand>) { return Plan{.work = work}; },
                     .cpu = [group, threads](Team& team, std::span<detail::Operand>) { group->run(team, threads); }});
    for (unsigned thread = 0; thread < threads; ++thread) {
      add_part(queue_.submit(Task<void>({.signature = {"batch"}, .closure = runner, .priority = group->priority})));
    }
  }

  const Queue& queue_;
  const Registry* kernels_;
  unsigned threads_;
  const ErasedKernel* latest_ = nullptr;
  std::shared_ptr<CallGroup> group_;
  std::deque<Event> parts_;
};

}  // namespace

Event Queue::submit_batch(std::size_t count, detail::FunctionRef<Task<void>(std::size_t)> make) const {
  const detail::Backend& device = *backend();
  const bool can_group = !stream_ && device.is_one_local_device() && device.kind() == DeviceKind::cpu;
  BatchBuilder batch(*this, can_group ? device.kernels() : nullptr, device.threads());
  for (std::size_t index = 0; index < count; ++index) batch.add(make(index).erased());
  return batch.finish();
}

}  // namespace yoke
