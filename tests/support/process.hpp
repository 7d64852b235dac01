#pragma once

// Helpers to inspect this process and its threads, and to test calls that block or fork.

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace yoke::testing {

#ifdef __SANITIZE_THREAD__
inline constexpr bool thread_sanitizer = true;
#else
inline constexpr bool thread_sanitizer = false;
#endif
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool address_sanitizer = true;
#else
inline constexpr bool address_sanitizer = false;
#endif
inline constexpr bool sanitized = thread_sanitizer || address_sanitizer;

/// Returns the cores in the affinity mask of `thread`. 0 means the calling thread.
std::vector<unsigned> cores_of(pid_t thread = 0);

/// Pins the calling thread to one core for the lifetime of this object. On the main thread, this acts like `taskset`.
class Confinement {
 public:
  explicit Confinement(unsigned core);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

 private:
  std::vector<unsigned> before_ = cores_of();
};

/// Returns the thread IDs of the workers of all open devices.
std::vector<pid_t> worker_threads();
bool is_asleep(pid_t thread);
/// Returns the thread's number of context switches, both voluntary and involuntary.
std::size_t context_switches(pid_t thread);
std::size_t resident_bytes();

/// Runs `body` in a forked child, whose failed expectations print as usual. Returns its wait status.
int status_of_child(const std::function<void()>& body);

/// Makes a call that is expected to block, on a new thread. The destructor joins the thread.
class BlockingCall {
 public:
  explicit BlockingCall(std::function<void()> call);

  /// Waits until the thread sleeps or the call returns. Returns true if the call is still blocked.
  bool blocks() const;
  void join() { thread_.join(); }

 private:
  std::atomic<pid_t> id_{0};
  std::atomic<bool> returned_{false};
  std::jthread thread_;
};

}  // namespace yoke::testing
