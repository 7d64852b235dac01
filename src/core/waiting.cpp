#include "core/waiting.hpp"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

#include "core/affinity.hpp"
#include "yoke/error.hpp"

namespace yoke::detail {
namespace {

alignas(cache_line_bytes) std::atomic<int> awake_workers{0};
alignas(cache_line_bytes) std::atomic<int> spinning_hosts{0};
thread_local int non_blocking_depth = 0;

int process_cores() {
  static const int count = count_allowed_cores();
  return count;
}

}  // namespace

bool EventCount::sleep(std::uint32_t seen, Clock::time_point deadline) {
  const std::chrono::nanoseconds::rep since_boot = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  const timespec until{.tv_sec = since_boot / std::nano::den, .tv_nsec = since_boot % std::nano::den};
  const timespec* limit = deadline == Clock::time_point::max() ? nullptr : &until;
  return syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, seen, limit, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

void EventCount::wake_all() { syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT_MAX); }

void SpinLock::lock_contended() {
  const auto acquire = [this] { return !held_.load() && !held_.exchange(true); };
  for (int pauses = 2; pauses <= 512 && process_cores() > 1; pauses *= 2) {
    for (int i = 0; i < pauses; ++i) relax();
    if (acquire()) return;
  }
  released_.sleep_until(acquire);
}

void count_awake_workers(int change) { awake_workers.fetch_add(change, std::memory_order_relaxed); }

bool idle_worker_may_spin() { return awake_workers.load(std::memory_order_relaxed) < process_cores(); }

bool team_member_may_spin() { return awake_workers.load(std::memory_order_relaxed) <= process_cores(); }

bool begin_host_spin() {
  const int hosts = spinning_hosts.fetch_add(1, std::memory_order_relaxed) + 1;
  // Count at least one worker: the one that this thread waits for needs a core, even if it has not woken yet.
  if (hosts + std::max(1, awake_workers.load(std::memory_order_relaxed)) <= process_cores()) return true;
  end_host_spin();
  return false;
}

void end_host_spin() { spinning_hosts.fetch_sub(1, std::memory_order_relaxed); }

void forget_other_threads() {
  awake_workers = 0;
  spinning_hosts = 0;
}

NonBlockingScope::NonBlockingScope() { ++non_blocking_depth; }

NonBlockingScope::~NonBlockingScope() { --non_blocking_depth; }

bool NonBlockingScope::active() { return non_blocking_depth > 0; }

void NonBlockingScope::check_may_block(std::string_view what) {
  if (!active()) return;
  throw InvalidOperation(fmt::format(
      "{} inside a kernel or callback could deadlock the device; order the work with `after` or `then`", what));
}

}  // namespace yoke::detail
