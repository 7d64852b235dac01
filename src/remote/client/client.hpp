#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "remote/client/handles.hpp"
#include "remote/client/post_submit.hpp"
#include "remote/client/remote_trace.hpp"
#include "remote/client/task_slots.hpp"
#include "wire/connection.hpp"

namespace yoke::remote {

/// The client's end of a connection. It sends tasks and requests to the server, and completes them as the answers
/// arrive. Once the server is lost, all pending and later ones fail with `DeviceLost`.
class Client final : public std::enable_shared_from_this<Client>, private wire::Receiver {
 public:
  /// The decoded fields of a `wire::Reply`. Which of them are set depends on the request.
  struct Response {
    bool yes = false;
    std::size_t size = 0;
    DeviceStatus status;
    std::vector<detail::Parameter> parameters;
  };

  /// This patience turns the pings off. It is for links on which silence means nothing, as between MPI ranks.
  static constexpr std::chrono::milliseconds endless_patience = std::chrono::years(1);

  Client(std::string name, std::unique_ptr<wire::Link> link, DeviceOptions options);

  /// The body of the connection's I/O thread. Returns when the connection has stopped.
  void run();
  /// Waits for all tasks to complete, and then stops the connection.
  void close();

  /// Sends `Hello` and waits for `Welcome`. It must precede any task or request. Throws `IoError`.
  void handshake(unsigned device);
  const DeviceInfo& info() const { return info_; }
  unsigned server_devices() const { return server_devices_; }
  /// Returns why the server is lost, or null if it is not.
  detail::FailurePtr loss();
  bool is_silent() const;
  void disconnect(const std::string& reason);
  /// Tells the user that the server of this name does not answer.
  static void note_silence(const std::string& name, const DeviceOptions& options);
  const Registry& kernels() const { return options_.kernels; }
  /// Asks the server on the first call for each kernel, and caches the answer.
  detail::Signature signature_of(std::string_view kernel);

  std::shared_ptr<detail::EventState> submit(detail::Call& call, RemoteStream* stream, detail::Submission how);
  bool cancel(RemoteTask& task);
  void withdraw(RemoteTask& task);

  /// Returns an unused number for a request or a handle.
  std::uint64_t new_number() { return ++numbers_; }
  /// Tells the server to release a buffer or a stream.
  void drop(std::uint64_t handle);

  /// Sends the request that `build` makes, which must carry `number`, and waits for the reply. Throws its failure.
  template <class Build>
  Response send_request(std::uint64_t number, const Build& build) {
    detail::NonBlockingScope::check_may_block("asking a server");
    std::unique_lock guard(mutex_);
    connection_.outbox().post(build);
    return await_reply(number, guard);
  }
  /// Sends a new buffer's contents, and returns once they have all been written to the link.
  void upload(std::uint64_t buffer, std::span<const std::byte> contents);

  std::shared_ptr<detail::Poller> poller() { return {shared_from_this(), &connection_}; }

 private:
  struct Request;
  using Events = std::vector<std::shared_ptr<detail::EventState>>;

  /// Unlocks `guard`, flushes the request and waits for its reply.
  Response await_reply(std::uint64_t number, std::unique_lock<std::mutex>& guard);
  /// Makes `task` depend on those `events` that are unfinished tasks of this client, and lists them in `header`.
  /// Returns the other events that are unfinished or failed. The server holds the task until those are complete.
  Events add_dependencies(const std::shared_ptr<RemoteTask>& task, const Events& events, SubmitHeader& header) const;
  void on_external_event(RemoteTask& task, const detail::FailurePtr& failure);
  void post_arrays(RemoteTask& task);

  wire::ReceiveBuffer receive_buffer_for(const wire::Message& message, std::size_t bytes) override;
  void receive(const wire::Message& message, const wire::ReceiveBuffer& payload) override;
  bool expects_input() override;
  void on_welcome(const wire::Welcome& welcome);
  void on_reply(std::uint64_t number, detail::FailurePtr failure, Response response);
  std::shared_ptr<RemoteTask> task_of(const wire::Piece& piece);
  /// Returns the task that `done` is about. The first call for a task also copies the message's fields into it.
  std::shared_ptr<RemoteTask> record_done(const wire::Done& done);
  void complete_if_received(RemoteTask& task);
  void notify_completed(const RemoteTasks& ended);
  /// Records for how long the server has been silent, and pings it. Throws once the patience has run out.
  void tick(std::chrono::milliseconds silence);
  void mark_lost(const std::string& cause);

  DeviceOptions options_;
  DeviceInfo info_;
  unsigned server_devices_ = 0;
  std::optional<RemoteTrace> trace_;
  wire::Connection connection_;
  std::atomic<std::uint64_t> numbers_{0};
  std::atomic<std::chrono::milliseconds> silence_{std::chrono::milliseconds(0)};

  /// Guards the members below. Messages that name a slot are posted while it is held, so that none can be sent after
  /// the slot has been reused.
  std::mutex mutex_;
  std::condition_variable task_ended_;
  TaskSlots tasks_;
  std::map<std::uint64_t, std::shared_ptr<Request>> requests_;
  std::map<std::string, std::vector<detail::Parameter>, std::less<>> signatures_;
  detail::FailurePtr loss_;
};

}  // namespace yoke::remote
