#pragma once

#include <poll.h>

#include <span>
#include <string_view>
#include <utility>

#include "core/fork.hpp"
#include "core/waiting.hpp"

namespace yoke::wire {

/// Owns a file descriptor. The child of a `fork` closes its copy at once, because an open copy would keep a peer from
/// noticing that the parent has died.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes ownership of a system call's result. If the call failed, throws an `IoError` that begins "cannot `action`".
  Descriptor(int number, std::string_view action);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)), fork_guard_(other.fork_guard_) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_ = -1;
  detail::ForkGuard fork_guard_;
};

/// Throws an `IoError` that reads "cannot `action`: " followed by the description of `errno`.
[[noreturn]] void throw_errno(std::string_view action);

/// Calls `poll` with a deadline. Returns false if it timed out.
bool poll_until(std::span<pollfd> watched, detail::Clock::time_point deadline);

/// An eventfd by which one thread interrupts another that sleeps in `poll`.
class Waker {
 public:
  Waker();

  void wake() const;
  /// Like `poll_until`, but it also returns when `wake` is called, or was called since the last sleep.
  void sleep(std::span<pollfd> watched, detail::Clock::time_point deadline) const;

 private:
  Descriptor counter_;
};

}  // namespace yoke::wire
