#pragma once

#include <cstddef>
#include <span>

#include "core/waiting.hpp"
#include "yoke/error.hpp"

namespace yoke::wire {

/// Thrown when the peer has closed its end of the link or has died.
class HangUp : public IoError {
 public:
  HangUp() : IoError("the connection has closed") {}
};

/// The interface that every transport implements: a byte stream in each direction. One thread may read, one may write
/// and one may wait at the same time.
class Link {
 public:
  virtual ~Link() = default;

  // `read` and `write` never block, and return how many bytes they moved. They throw `IoError` once the link is broken.
  virtual std::size_t read(std::span<std::byte> buffer) = 0;
  /// If it returns 0, the next call must begin with the same bytes.
  virtual std::size_t write(std::span<const std::byte> bytes) = 0;
  /// Whether each write costs a system call, so that batching pays.
  virtual bool writes_are_costly() const = 0;

  /// Makes the next input wake the thread in `wait`. Returns true if there may already be input that will not wake it.
  virtual bool arm() = 0;
  /// Turns those wake-ups off while another thread polls the link. This saves both sides their cost.
  virtual void disarm() = 0;

  /// Sleeps until input arrives, `interrupt` is called or the deadline passes. With `until_writable` it also returns
  /// when the link accepts more bytes. It may return early.
  virtual void wait(bool until_writable, detail::Clock::time_point deadline) = 0;
  /// Makes the current `wait` return, or the next one if no thread is waiting.
  virtual void interrupt() = 0;

  /// Closes the link. The peer can read all that was written, and then gets `HangUp`.
  virtual void shut_down() = 0;
};

}  // namespace yoke::wire
