#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/event_state.hpp"
#include "wire/outbox.hpp"

namespace yoke::remote {

class Client;

/// An event that is completed by a message from the server. A thread that waits for it can poll the connection.
struct RemoteEvent : detail::EventState {
  explicit RemoteEvent(std::weak_ptr<Client> owner) : client(std::move(owner)) {}

  std::shared_ptr<detail::Poller> poller() const override;

  const std::weak_ptr<Client> client;
};

/// The client's record of a task on the server. The client's mutex guards its mutable fields, except that those filled
/// by `read_done` belong to the thread that reads the connection.
struct RemoteTask final : RemoteEvent {
  /// What the task keeps alive until it completes. It must be destroyed with no lock held.
  struct Resources {
    std::vector<std::shared_ptr<const void>> host_data;
    std::vector<wire::Outbox::BulkData> unsent;
    std::shared_ptr<detail::ResultStorage> result;
  };

  using RemoteEvent::RemoteEvent;
  bool cancel() override;
  void withdraw() override;
  /// Makes `later` complete only after `earlier`. Returns false if `earlier` is null or complete, or if the dependency
  /// is already recorded.
  static bool add_dependency(const std::shared_ptr<RemoteTask>& earlier, const std::shared_ptr<RemoteTask>& later);
  /// Copies the failure and the times from `done`, and allocates the storage for the result.
  void read_done(const wire::Done& done);

  std::string_view kernel;
  std::uint32_t slot = 0;
  std::size_t host_bytes = 0;
  bool sends_pieces = false;
  bool is_cancelled = false;
  Resources resources;

  /// The number of unfinished events of other devices that it waits for, and the first failure among the finished ones.
  std::size_t external_events = 0;
  detail::FailurePtr external_failure;

  bool done_received = false;  ///< The server's `Done` has arrived, but the result may still be in transit.
  detail::FailurePtr reported_failure;
  std::size_t missing_result_bytes = 0;
  std::byte* result_end = nullptr;  ///< Null if the result has no storage, in which case it is discarded.

  /// The number of unfinished predecessors, plus one until the task's own `Done` and result have arrived. A small
  /// `Done` can overtake a large result, and yet a task must not appear to complete before its predecessors.
  std::size_t unmet_conditions = 1;
  std::vector<std::shared_ptr<RemoteTask>> successors;
};

using RemoteTasks = std::vector<std::shared_ptr<RemoteTask>>;

}  // namespace yoke::remote
