#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "remote/client/handles.hpp"
#include "remote/client/remote_trace.hpp"
#include "remote/client/post_submit.hpp"
#include "remote/client/task_slots.hpp"
#include "wire/connection.hpp"

namespace yoke::remote {

/// The client's end of a connection: its unfinished tasks and requests. Once the server is lost, they and all later
/// ones fail with `DeviceLost`.
class Client final : public std::enable_shared_from_this<Client>, private wire::Receiver {
 public:
  struct Response {
    bool yes = false;
    std::size_t size = 0;
    DeviceStatus status;
    std::vector<detail::Parameter> parameters;
  };

  Client(std::string name, std::unique_ptr<wire::Link> link, DeviceOptions options);

  /// The connection's thread. Returns when it has ended.
  void run();
  /// Waits for all tasks, and ends the connection.
  void close();

  /// Comes before all else. Throws `IoError`.
  void handshake(unsigned device);
  const DeviceInfo& info() const { return info_; }
  unsigned server_devices() const { return server_devices_; }
  detail::FailurePtr loss();
  /// Asks the server once for each kernel.
  detail::Signature signature_of(std::string_view kernel);

  std::shared_ptr<detail::EventState> submit(detail::Call& call, RemoteStream* stream, detail::Submission how);
  bool cancel(RemoteTask& task);

  /// For a request or a handle.
  std::uint64_t new_number() { return ++numbers_; }
  void drop(std::uint64_t handle);

  /// Sends a request of that number, waits for its reply, and throws its failure.
  template <class Build>
  Response send_request(std::uint64_t number, const Build& build) {
    detail::NonBlockingScope::check_may_block("asking a server");
    std::unique_lock guard(mutex_);
    connection_.outbox().post(build);
    return await_reply(number, guard);
  }
  /// Returns once all of `contents` have been written.
  void upload(std::uint64_t buffer, std::span<const std::byte> contents);

  std::shared_ptr<detail::Poller> poller() { return {shared_from_this(), &connection_}; }

 private:
  struct Request;
  using Events = std::vector<std::shared_ptr<detail::EventState>>;

  /// Frees the lock.
  Response await_reply(std::uint64_t number, std::unique_lock<std::mutex>& guard);
  /// Puts the task behind those events that the server knows too. Returns the rest.
  Events add_dependencies(const std::shared_ptr<RemoteTask>& task, const Events& events, SubmitHeader& header) const;
  void on_external_event(RemoteTask& task, const detail::FailurePtr& failure);
  void post_arrays(RemoteTask& task);

  wire::ReceiveBuffer receive_buffer_for(const wire::Message& message, std::size_t bytes) override;
  void receive(const wire::Message& message, const wire::ReceiveBuffer& payload) override;
  bool expects_input() override;
  void on_welcome(const wire::Welcome& welcome);
  void on_reply(std::uint64_t number, detail::FailurePtr failure, Response response);
  std::shared_ptr<RemoteTask> task_of(const wire::Piece& piece);
  /// The task, which takes note of its report if it has not yet.
  std::shared_ptr<RemoteTask> record_done(const wire::Done& done);
  void complete_if_received(RemoteTask& task);
  void notify_completed(const RemoteTasks& ended);
  void mark_lost(const std::string& cause);

  DeviceOptions options_;
  DeviceInfo info_;
  unsigned server_devices_ = 0;
  std::optional<RemoteTrace> trace_;
  wire::Connection connection_;
  std::atomic<std::uint64_t> numbers_{0};

  /// Messages that name a slot are posted under it, so that none arrives after the slot's next task.
  std::mutex mutex_;
  std::condition_variable task_ended_;
  TaskSlots tasks_;
  std::map<std::uint64_t, std::shared_ptr<Request>> requests_;
  std::map<std::string, std::vector<detail::Parameter>, std::less<>> signatures_;
  detail::FailurePtr loss_;
};

}  // namespace yoke::remote
