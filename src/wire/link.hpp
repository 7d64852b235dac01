#pragma once

#include <cstddef>
#include <span>

#include "core/waiting.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {

/// The peer has closed its end, or has died.
class HangUp : public IoError {
 public:
  HangUp() : IoError("the connection has closed") {}
};

/// A stream of bytes each way: what a transport provides. One thread at a time may read, one write and one wait.
class Link {
 public:
  virtual ~Link() = default;

  // These never block, and return how many bytes they moved. Once the link is of no more use they throw `IoError`.
  virtual std::size_t read(std::span<std::byte> buffer) = 0;
  /// After a result of 0, the next call must begin with the same bytes.
  virtual std::size_t write(std::span<const std::byte> bytes) = 0;
  /// Whether each write costs a system call, so that batching pays.
  virtual bool writes_are_costly() const = 0;

  /// Has the next input end a `wait`. Returns true if input may be there that will not.
  virtual bool arm() = 0;
  /// Spares the peer and the waiter that wake-up, while another thread polls.
  virtual void disarm() = 0;

  /// Sleeps until input, an `interrupt`, the deadline or, if wanted, room to write. It may return early.
  virtual void wait(bool until_writable, detail::Clock::time_point deadline) = 0;
  /// Ends the current `wait`, or else the next.
  virtual void interrupt() = 0;

  /// The peer reads what has been written, and then learns of the end.
  virtual void shut_down() = 0;
};

}  // namespace yoke::wire
