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

/// Frames each way over a link. One thread calls `run`, and does whatever nobody else does. But to save a wake-up,
/// whoever posts a message writes it, and whoever spins for an answer reads it.
class Connection final : public detail::Poller {
 public:
  enum class FlushMode {
    now,
    batched,  ///< One of a flood, which may wait some microseconds for the next.
  };

  Connection(std::unique_ptr<Link> link, Receiver& receiver)
      : link_(std::move(link)), receiver_(receiver), inbox_(receiver) {}

  Outbox& outbox() { return outbox_; }
  /// Sets off what has been posted. It never blocks or throws.
  void flush(FlushMode mode = FlushMode::now);

  template <class Build>
  void send(const Build& build) {
    outbox_.post(build);
    flush();
  }

  /// Moves frames until the connection ends, and throws the cause. The receiver gets nothing after that.
  ///
  /// Once a `period` it calls `tick(heard)`, where `had_input` says whether any input has come since the last tick.
  [[noreturn]] void run(detail::Clock::duration period, detail::FunctionRef<void(bool had_input)> tick);
  /// After `run`: closes the outbox, and shuts the link down.
  void hang_up(std::string_view goodbye = {});

  /// Makes `run` throw `cause`, unless it has an earlier one.
  void stop(std::exception_ptr cause);

 private:
  enum class IoThreadState { busy, notified, asleep };

  bool begin_watch() override;
  void poll() override;
  void end_watch() override;

  /// Says whether anything moved.
  bool step();
  /// Needs `read_mutex_`.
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

  // The runner's own.
  bool write_blocked_ = false;
  bool in_bulk_transfer_ = false;
};

}  // namespace yoke::wire
