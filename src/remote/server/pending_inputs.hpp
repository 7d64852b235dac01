#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/block.hpp"
#include "core/event_state.hpp"
#include "wire/inbox.hpp"

namespace yoke::remote {

/// An event that completes when a task has all that it needs from its client: the arrays that follow in pieces and, if
/// the task is held, its `Release`. The task is submitted at once, to keep its order, and depends on this event.
class PendingInputs final : public detail::EventState {
 public:
  explicit PendingInputs(bool held) : held_(held) {}

  /// Allocates memory for an argument that follows in pieces. Only the task keeps that memory alive. If the task is not
  /// `within_quota` or memory runs out, the event fails, and the returned span has a size but must not be read.
  detail::HostBytes expect_array(std::size_t argument, std::size_t bytes, bool within_quota);

  /// Returns the memory for the argument's next `bytes`. Throws `ProtocolError` if they overrun the argument.
  wire::ReceiveBuffer receive_buffer(std::size_t argument, std::size_t bytes);
  /// Handles the client's `Release`, whose `failure` may be null.
  void release(const detail::FailurePtr& failure);
  /// Completes the event if nothing is missing. Call it after each buffer from `receive_buffer` has been filled.
  void complete_if_ready();

  /// Fails the event, unless it is already complete. Unlike the other functions, any thread may call this.
  void fail(detail::FailurePtr failure);

 private:
  struct Array {
    std::weak_ptr<detail::Block> block;
    std::size_t missing_bytes = 0;
  };

  std::array<Array, detail::max_parameters> arrays_;
  bool held_;
  std::atomic<bool> completing_{false};
};

}  // namespace yoke::remote
