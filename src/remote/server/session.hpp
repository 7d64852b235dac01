#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "remote/server/pending_inputs.hpp"
#include "remote/server/handle_table.hpp"
#include "wire/connection.hpp"

namespace yoke::remote {

class SessionManager;
class OutgoingResult;

/// The server's end of a connection: one client's use of one device. It trusts nothing that the client says, and never
/// waits for it.
class Session final : public std::enable_shared_from_this<Session>, private wire::Receiver {
 public:
  /// A `has_hello_timeout` must say hello within seconds.
  Session(SessionManager& manager, std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout);

  /// The connection's thread. Returns when the client has gone and all that it had is free.
  void run();
  /// Tells the client why.
  void disconnect(const std::string& reason);

  bool handshake_done() const { return handshake_done_; }
  /// Empty unless it is a client of `device`.
  std::optional<ClientStatus> status_on(const detail::Backend& device);

 private:
  /// The task that was last submitted in it.
  struct Slot {
    std::shared_ptr<detail::EventState> task;
    std::shared_ptr<PendingInputs> inputs;
  };

  void tick(bool had_input);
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
  std::atomic<unsigned> idle_ticks_{0};

  /// The reader takes it to change what follows, and other sessions to look.
  std::mutex mutex_;
  std::string name_;
  std::shared_ptr<detail::Backend> device_;
  std::shared_ptr<detail::Tenant> tenant_;
  std::vector<Slot> slots_;
};

}  // namespace yoke::remote
