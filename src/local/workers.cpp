#include "local/workers.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "core/affinity.hpp"
#include "yoke/error.hpp"

namespace yoke::local {
namespace {

/// Gives this thread a stack for signal handlers, so that one can run after a kernel has overflowed the usual stack.
class SignalStack {
 public:
  SignalStack() {
    const stack_t own{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&own, &before_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { sigaltstack(&before_, nullptr); }

 private:
  std::array<std::byte, 32 << 10> memory_;  // at the base of the usual stack, which an overflow leaves intact
  stack_t before_{};
};

}  // namespace

void Worker::spin_for_next_item() const {
  if (detail::team_member_may_spin()) detail::spin_until([&] { return item_.load() != nullptr; });
}

void Workers::start(unsigned count, std::span<const unsigned> pinned_cores) try {
  pinned_cores_.assign(pinned_cores.begin(), pinned_cores.end());
  allowed_cores_ = detail::allowed_cores();
  for (unsigned core = 0; core < count; ++core) by_core_.push_back(&start_worker(core));
} catch (const std::system_error& error) {
  throw IoError(fmt::format("cannot start thread {} of {}: {}; ask for fewer threads, or raise ulimit -v or -u",
                            by_core_.size() + 1, count, error.what()));
}

Worker& Workers::start_worker(unsigned core) {
  Worker& worker = all_.emplace_back();
  worker.core_ = core;
  worker.thread_ = std::thread(&Workers::work, this, std::ref(worker));
  const pthread_t thread = worker.thread_.native_handle();
  pthread_setname_np(thread, fmt::format("yoke-{}", core).c_str());
  if (!pinned_cores_.empty()) {
    detail::confine_thread(thread, {&pinned_cores_[core], 1});
  } else if (detail::cores_of_this_thread() != allowed_cores_) {
    detail::confine_thread(thread, allowed_cores_);  // it has inherited the affinity of a pinned caller
  }
  return worker;
}

void Workers::stop() {
  stopping_ = true;
  for (Worker& worker : all_) worker.wakeup_.notify_all();
  for (Worker& worker : all_) {
    if (worker.thread_.joinable()) worker.thread_.join();
  }
}

std::vector<Worker*> Workers::take_spares(std::span<const unsigned> cores) {
  const std::scoped_lock guard(mutex_);
  try {
    while (spares_.size() < cores.size()) spares_.push_back(&start_worker(cores[spares_.size()]));
  } catch (const std::exception&) {
    return {};
  }
  std::vector<Worker*> taken(spares_.end() - std::ssize(cores), spares_.end());
  spares_.resize(spares_.size() - cores.size());
  return taken;
}

void Workers::return_spares(std::span<Worker* const> workers) {
  const std::scoped_lock guard(mutex_);
  spares_.insert(spares_.end(), workers.begin(), workers.end());
}

void Workers::exchange(std::span<const unsigned> cores, std::span<Worker*> workers) {
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const unsigned core = cores[index];
    Worker& worker = *workers[index];
    workers[index] = std::exchange(by_core_[core], &worker);
    if (worker.core_.exchange(core) == core || pinned_cores_.empty()) continue;
    try {
      detail::confine_thread(worker.thread_.native_handle(), {&pinned_cores_[core], 1});
    } catch (const InvalidArgument&) {
      // The process has lost that core since it began, so the worker stays where it is.
    }
  }
}

void Workers::work(Worker& worker) {
  SignalStack signal_stack;
  const detail::NonBlockingScope scope;
  const auto has_work = [&] { return worker.item_.load() != nullptr || stopping_.load(); };
  while (true) {
    worker.wakeup_.sleep_until(has_work);
    if (computing_) detail::count_awake_workers(+1);
    do {
      while (worker.item_.load() != nullptr) {
        if (WorkItem* item = worker.item_.exchange(nullptr)) item->run(worker);
      }
    } while (!stopping_ && idle_(worker.core(), has_work));
    if (computing_) detail::count_awake_workers(-1);
    if (stopping_) return;
  }
}

}  // namespace yoke::local
