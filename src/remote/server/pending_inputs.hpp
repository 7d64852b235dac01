#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/block.hpp"
#include "core/event_state.hpp"
#include "wire/inbox.hpp"

namespace yoke::remote {

/// What a task waits for from its client: the rest of its arrays, and its release. The task takes its place in the
/// order at once, and follows this event.
class PendingInputs final : public detail::EventState {
 public:
  explicit PendingInputs(bool held) : held_(held) {}

  /// Room for an argument that follows in pieces, which only the task keeps alive. Without `within_quota` it has only a
  /// size, and the task fails.
  detail::HostBytes expect_array(std::size_t argument, std::size_t bytes, bool within_quota);

  /// Where the argument's next `bytes` go. Throws `ProtocolError`.
  wire::ReceiveBuffer receive_buffer(std::size_t argument, std::size_t bytes);
  void release(const detail::FailurePtr& failure);
  /// Ends the event if nothing is missing. Call it when what was placed has come.
  void complete_if_ready();

  /// Unless it has ended already. Unlike the others, any thread may call this.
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
