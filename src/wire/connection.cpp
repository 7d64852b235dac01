#include "wire/connection.hpp"

namespace yoke::wire {

using detail::Clock;

void Connection::flush(FlushMode mode) {
  const bool leave_to_io_thread = mode == FlushMode::batched && link_->writes_are_costly();
  if (leave_to_io_thread || write(false) != Outbox::WriteStatus::done) wake_io_thread();
  if (left_unarmed_) arm();
}

Outbox::WriteStatus Connection::write(bool with_bulk) {
  try {
    return outbox_.write_to(*link_, with_bulk);
  } catch (const HangUp&) {
    // The reader will see the hang-up too, after it has read the peer's remaining messages.
  } catch (...) {
    stop(std::current_exception());
  }
  return Outbox::WriteStatus::done;
}

bool Connection::read() {
  try {
    const detail::NonBlockingScope scope;
    if (stopped_ || !inbox_.read_from(*link_)) return false;
    had_input_.store(true, std::memory_order_relaxed);
    return true;
  } catch (...) {
    stop(std::current_exception());
    return false;
  }
}

void Connection::wake_io_thread() {
  if (io_thread_state_.exchange(IoThreadState::notified) == IoThreadState::asleep) link_->interrupt();
}

void Connection::stop(std::exception_ptr cause) {
  {
    const std::scoped_lock guard(cause_mutex_);
    if (!cause_) cause_ = std::move(cause);
  }
  stopped_ = true;
  wake_io_thread();
}

bool Connection::step() {
  const Outbox::WriteStatus status = write(true);
  write_blocked_ = status == Outbox::WriteStatus::blocked;
  const std::unique_lock guard(read_mutex_, std::try_to_lock);
  const bool has_read = guard && read();
  in_bulk_transfer_ = guard && inbox_.in_bulk_transfer();
  return has_read || status == Outbox::WriteStatus::more;
}

void Connection::wait_for_work(Clock::time_point deadline) {
  // During a bulk transfer the peer is only microseconds ahead or behind, so spin before sleeping.
  if ((write_blocked_ || in_bulk_transfer_) && detail::begin_host_spin()) {
    const bool made_progress = detail::spin_until([this] { return step() || (!write_blocked_ && !in_bulk_transfer_); });
    detail::end_host_spin();
    if (made_progress) return;
  }
  // If a polling thread holds the lock, that thread arms the link when it stops polling.
  if (const std::unique_lock guard(read_mutex_, std::try_to_lock); guard && link_->arm()) return;
  if (IoThreadState expected = IoThreadState::busy;
      io_thread_state_.compare_exchange_strong(expected, IoThreadState::asleep)) {
    link_->wait(write_blocked_, deadline);
  }
}

void Connection::run(Clock::duration period, detail::FunctionRef<void(bool)> tick) {
  try {
    for (Clock::time_point next_tick = Clock::now() + period;;) {
      io_thread_state_ = IoThreadState::busy;
      if (stopped_) break;
      const bool made_progress = step();
      if (const Clock::time_point now = Clock::now(); now >= next_tick) {
        next_tick = now + period;
        // A polling thread may be held up in a callback while it holds the lock. Nobody reads the link then, so the
        // silence is not the peer's fault.
        tick(had_input_.exchange(false) || !std::unique_lock(read_mutex_, std::try_to_lock));
      }
      if (!made_progress) wait_for_work(next_tick);
    }
  } catch (...) {
    stop(std::current_exception());
  }
  const std::scoped_lock guard(read_mutex_, cause_mutex_);
  inbox_.abandon();
  std::rethrow_exception(cause_);
}

void Connection::hang_up(std::string_view goodbye) {
  outbox_.close(*link_, goodbye);
  link_->shut_down();
}

bool Connection::begin_watch() {
  if (!read_mutex_.try_lock()) return false;
  link_->disarm();
  return true;
}

void Connection::poll() { read(); }

void Connection::end_watch() {
  // Unlock before arming, so that the I/O thread is never woken while it cannot take the lock.
  read_mutex_.unlock();
  // Arming may cost a system call. If no input is expected, it is put off until after the next write, where it
  // overlaps with the peer's work.
  left_unarmed_ = true;
  if (receiver_.expects_input()) arm();
}

void Connection::arm() {
  left_unarmed_ = false;
  if (link_->arm()) wake_io_thread();
}

}  // namespace yoke::wire
