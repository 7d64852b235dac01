#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "remote/server/handle_table.hpp"
#include "remote/server/pending_inputs.hpp"
#include "wire/connection.hpp"

namespace yoke::remote {

class SessionManager;
class OutgoingResult;

/// The server's end of a connection, which serves one client on one device. It validates everything that the client
/// sends, and never blocks on the client.
class Session final : public std::enable_shared_from_this<Session>, private wire::Receiver {
 public:
  /// `origin` names the peer in logs. With `has_hello_timeout`, the peer must send `Hello` within about five seconds.
  Session(SessionManager& manager, std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout);

  /// The body of the session's thread. Returns when the connection has stopped and the client's resources are released.
  void run();
  /// Stops the connection. The client gets `reason` in a `Goodbye`.
  void disconnect(const std::string& reason);

  bool handshake_done() const { return handshake_done_; }
  /// Returns the client's status, or nothing if it is not a client of `device`.
  std::optional<ClientStatus> status_on(const detail::Backend& device);

 private:
  /// Holds the task that was last submitted in a slot.
  struct Slot {
    std::shared_ptr<detail::EventState> task;
    std::shared_ptr<PendingInputs> inputs;
  };

  /// Runs once a second. It sends the heartbeat, and throws if the session should end.
  void tick(bool had_input);
  /// Cancels the client's tasks, waits for them, and releases its buffers and streams.
  void release_resources();

  wire::ReceiveBuffer receive_buffer_for(const wire::Message& message, std::size_t bytes) override;
  void receive(const wire::Message& message, const wire::ReceiveBuffer& payload) override;
  void check_limits();
  const Slot& used_slot(std::uint64_t number) const;
  PendingInputs& inputs_of(std::uint64_t slot) const;

  void on_hello(const wire::Hello& hello);
  void on_piece(const wire::Piece& piece, const wire::ReceiveBuffer& payload);
  void on_submit(const wire::Submit& submit, const wire::ReceiveBuffer& payload);
  void on_allocate(const wire::Allocate& allocate);
  void on_publish(const wire::Publish& publish);
  void on_find(const wire::Find& find);
  void on_ask_kernel(const wire::AskKernel& ask);
  void on_ask_status(std::uint64_t request);

  // Any thread may call these two.
  void send_done(std::uint32_t slot, detail::EventState& task, const std::shared_ptr<OutgoingResult>& result);
  void reply(std::uint64_t request, const detail::FailurePtr& failure, bool yes = false, std::size_t size = 0);

  SessionManager& manager_;
  wire::Connection connection_;
  HandleTable handles_;
  detail::Quota quota_;
  std::atomic<bool> handshake_done_{false};
  std::atomic<std::size_t> unfinished_tasks_{0};
  std::atomic<std::size_t> host_bytes_{0};

  bool has_hello_timeout_;
  unsigned ticks_ = 0;

  /// Guards the members below. The thread that reads the connection locks it to change them, and other sessions lock
  /// it to read them.
  std::mutex mutex_;
  std::string name_;
  std::shared_ptr<detail::Backend> device_;
  std::shared_ptr<detail::Tenant> tenant_;
  std::vector<Slot> slots_;
};

}  // namespace yoke::remote
