#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/event_state.hpp"
#include "wire/outbox.hpp"

namespace yoke::remote {

class Client;

/// An event that a message of the server ends.
struct RemoteEvent : detail::EventState {
  explicit RemoteEvent(std::weak_ptr<Client> owner) : client(std::move(owner)) {}

  std::shared_ptr<detail::Poller> poller() const override;

  const std::weak_ptr<Client> client;
};

/// A task as its client knows it. The client's lock guards what changes, but only the reader touches its report.
struct RemoteTask final : RemoteEvent {
  /// What it keeps alive until it ends. It must go with no lock held.
  struct Resources {
    std::vector<std::shared_ptr<const void>> host_data;
    std::vector<wire::Outbox::BulkData> unsent;
    std::shared_ptr<detail::ResultStorage> result;
  };

  using RemoteEvent::RemoteEvent;
  bool cancel() override;
  /// False if there is no need.
  static bool add_dependency(const std::shared_ptr<RemoteTask>& earlier, const std::shared_ptr<RemoteTask>& later);
  /// Makes room for the result too.
  void read_done(const wire::Done& done);

  std::string_view kernel;
  std::uint32_t slot = 0;
  std::size_t host_bytes = 0;
  bool sends_pieces = false;
  Resources resources;

  /// Events of other devices that have yet to end, and the first failure among the rest.
  std::size_t external_events = 0;
  detail::FailurePtr external_failure;

  bool done_received = false;  ///< By the server, though its result may be on its way.
  detail::FailurePtr reported_failure;
  std::size_t missing_result_bytes = 0;
  std::byte* result_end = nullptr;  ///< Null if there is no room for the result.

  /// A small report passes a large result, and yet a task must not seem to end before those that it follows. This
  /// counts them, and the task's own report.
  std::size_t unmet_conditions = 1;
  std::vector<std::shared_ptr<RemoteTask>> successors;
};

using RemoteTasks = std::vector<std::shared_ptr<RemoteTask>>;

}  // namespace yoke::remote
