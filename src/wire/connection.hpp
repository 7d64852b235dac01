#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

#include "core/poller.hpp"
#include "wire/inbox.hpp"
#include "wire/outbox.hpp"
#include "yoke/detail/function_ref.hpp"

namespace yoke::wire {

/// Sends and receives frames over a `Link`.
///
/// One thread, the I/O thread, calls `run`. To save waking it, a thread that posts a message writes it to the link
/// itself, and a thread that spins for an answer reads the link itself, through the `Poller` interface. The I/O thread
/// does the remaining work, including all writes of bulk data.
class Connection final : public detail::Poller {
 public:
  enum class FlushMode {
    now,
    batched,  ///< More messages are expected soon, so this one may wait a few microseconds and share a write with them.
  };

  Connection(std::unique_ptr<Link> link, Receiver& receiver)
      : link_(std::move(link)), receiver_(receiver), inbox_(receiver) {}

  Outbox& outbox() { return outbox_; }
  /// Starts writing the messages that have been posted to the outbox. It never blocks or throws.
  void flush(FlushMode mode = FlushMode::now);

  /// Posts the message that `build(builder)` returns, and flushes it.
  template <class Build>
  void send(const Build& build) {
    outbox_.post(build);
    flush();
  }

  /// Sends and receives frames until the connection stops, and then throws the cause. The receiver gets no message
  /// after that.
  ///
  /// Once per `period` it calls `tick`, with whether any input has arrived since the previous tick.
  [[noreturn]] void run(detail::Clock::duration period, detail::FunctionRef<void(bool had_input)> tick);
  /// Closes the outbox and shuts the link down. Call it after `run` has thrown.
  void hang_up(std::string_view goodbye = {});

  /// Makes `run` throw `cause`. If the connection has already stopped, the earlier cause is kept.
  void stop(std::exception_ptr cause);

 private:
  enum class IoThreadState { busy, notified, asleep };

  bool begin_watch() override;
  void poll() override;
  void end_watch() override;

  /// Writes and reads once. Returns whether there was progress, in which case another step should follow at once.
  bool step();
  /// Returns whether any bytes arrived. The caller must hold `read_mutex_`.
  bool read();
  Outbox::WriteStatus write(bool with_bulk);
  void wait_for_work(detail::Clock::time_point deadline);
  void arm();
  void wake_io_thread();

  std::unique_ptr<Link> link_;
  Receiver& receiver_;
  Outbox outbox_;
  std::mutex read_mutex_;
  Inbox inbox_;
  std::atomic<bool> left_unarmed_{false};
  std::atomic<bool> had_input_{false};
  std::atomic<IoThreadState> io_thread_state_{IoThreadState::busy};
  std::atomic<bool> stopped_{false};
  std::mutex cause_mutex_;
  std::exception_ptr cause_;

  // Only the I/O thread uses these.
  bool write_blocked_ = false;
  bool in_bulk_transfer_ = false;
};

}  // namespace yoke::wire
