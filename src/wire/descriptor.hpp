#pragma once

#include <poll.h>

#include <span>
#include <string_view>
#include <utility>

#include "core/fork.hpp"
#include "core/waiting.hpp"

namespace yoke::wire {

/// Owns a file descriptor. The child of a `fork` closes its copy at once, or a peer would not see the parent die.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what a system call has returned. If that failed, throws `IoError` that begins "cannot `action`".
  Descriptor(int number, std::string_view action);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)), fork_guard_(other.fork_guard_) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_ = -1;
  detail::ForkGuard fork_guard_;
};

/// Throws `IoError`, with what `errno` says.
[[noreturn]] void throw_errno(std::string_view action);

/// False if nothing has happened by the deadline.
bool poll_until(std::span<pollfd> watched, detail::Clock::time_point deadline);

/// Wakes a thread that sleeps on descriptors.
class Waker {
 public:
  Waker();

  void wake() const;
  /// As `poll_until`, but a ring ends it too.
  void sleep(std::span<pollfd> watched, detail::Clock::time_point deadline) const;

 private:
  Descriptor counter_;
};

}  // namespace yoke::wire
