// Implements `Client`: first the calls of user threads, and then the handlers for the server's messages.

#include "remote/client/client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "core/note.hpp"
#include "remote/encoding.hpp"

namespace yoke::remote {
namespace {

/// The request number that stands for `Hello`. `new_number` never returns it.
constexpr std::uint64_t hello_request = 0;

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds max_tick_period = 500ms;
/// This is longer than a pool waits, so a server that a pool can do without gets no such note.
constexpr std::chrono::milliseconds silence_to_note = 3s;

}  // namespace

/// A request that waits for its reply.
struct Client::Request final : RemoteEvent {
  using RemoteEvent::RemoteEvent;

  Response response;
};

Client::Client(std::string name, std::unique_ptr<wire::Link> link, DeviceOptions options)
    : options_(std::move(options)),
      info_{.name = std::move(name), .is_remote = true},
      connection_(std::move(link), *this) {}

void Client::run() {
  // Silence is counted in ticks instead of clock time, so that a client that was suspended does not blame the server.
  const std::chrono::milliseconds period =
      options_.patience == endless_patience ? endless_patience : std::min(options_.patience / 5, max_tick_period);
  try {
    connection_.run(period, [&](bool had_input) { tick(had_input ? 0ms : silence_.load() + period); });
  } catch (const std::exception& error) {
    mark_lost(error.what());
  }
  connection_.hang_up();
}

void Client::tick(std::chrono::milliseconds silence) {
  const std::chrono::milliseconds before = silence_.exchange(silence);
  const double patience_seconds = std::chrono::duration<double>(options_.patience).count();
  if (silence >= options_.patience) throw IoError(fmt::format("no sign of life for {:g} s", patience_seconds));
  if (before < silence_to_note && silence >= silence_to_note) note_silence(info_.name, options_);
  if (before >= silence_to_note && silence == 0ms) detail::note(options_.on_note, info_.name + " answers again");
  // A stopped server reads nothing, so frequent pings would pile up.
  if (silence > 0ms && silence <= silence_to_note) connection_.send(wire::CreatePing);
}

void Client::note_silence(const std::string& name, const DeviceOptions& options) {
  detail::note(options.on_note, fmt::format("{} is silent; waiting for it for up to {:g} s", name,
                                            std::chrono::duration<double>(options.patience).count()));
}

bool Client::is_silent() const { return silence_.load() >= 2s; }

void Client::disconnect(const std::string& reason) { connection_.stop(std::make_exception_ptr(IoError(reason))); }

void Client::mark_lost(const std::string& cause) {
  std::unique_lock guard(mutex_);
  const bool handshake_done = server_devices_ > 0;
  loss_ = handshake_done ? detail::make_failure(ErrorCode::device_lost,
                                                fmt::format("{}: the server is lost: {}", info_.name, cause))
                         : detail::make_failure(ErrorCode::io, fmt::format("{}: {}", info_.name, cause));
  const RemoteTasks ended = tasks_.fail_all(loss_);
  const auto requests = std::exchange(requests_, {});
  guard.unlock();
  for (const auto& [number, request] : requests) request->end(loss_);
  notify_completed(ended);
}

detail::FailurePtr Client::loss() {
  const std::scoped_lock guard(mutex_);
  return loss_;
}

detail::Signature Client::signature_of(std::string_view kernel) {
  std::unique_lock guard(mutex_);
  auto known = signatures_.find(kernel);
  if (known == signatures_.end()) {
    guard.unlock();
    const std::uint64_t number = new_number();
    Response response = send_request(number, [&](wire::Builder& builder) {
      return wire::CreateAskKernel(builder, number, encode(builder, kernel));
    });
    guard.lock();
    known = signatures_.emplace(kernel, std::move(response.parameters)).first;
  }
  return {known->first, known->second};
}

void Client::close() {
  std::unique_lock guard(mutex_);
  // Tasks that have been cancelled are not worth waiting for a silent server.
  while (tasks_.size() > 0 && !(is_silent() && tasks_.all_cancelled())) task_ended_.wait_for(guard, max_tick_period);
  connection_.stop(std::make_exception_ptr(wire::HangUp()));
}

void Client::handshake(unsigned device) {
  send_request(hello_request, [device](wire::Builder& builder) {
    return wire::CreateHelloDirect(builder, wire::protocol_version, wire::protocol_version, device,
                                   program_invocation_short_name);
  });
}

Client::Response Client::await_reply(std::uint64_t number, std::unique_lock<std::mutex>& guard) {
  if (loss_) detail::raise(*loss_);
  const auto request = requests_[number] = std::make_shared<Request>(weak_from_this());
  guard.unlock();
  connection_.flush();
  Event(request).wait();
  return std::move(request->response);
}

void Client::drop(std::uint64_t handle) {
  connection_.send([handle](wire::Builder& builder) { return wire::CreateDrop(builder, handle); });
}

void Client::upload(std::uint64_t buffer, std::span<const std::byte> contents) {
  {
    const detail::BorrowTracker borrow_tracker;
    connection_.outbox().post({wire::PayloadKind::upload, buffer, 0, {borrow_tracker.token(), contents}});
    connection_.flush();
  }
  const std::scoped_lock guard(mutex_);
  if (loss_) detail::raise(*loss_);
}

std::shared_ptr<detail::EventState> Client::submit(detail::Call& call, RemoteStream* stream, detail::Submission how) {
  auto task = std::make_shared<RemoteTask>(weak_from_this());
  task->kernel = call.signature.name;
  task->host_bytes = check_sendable(call);

  std::unique_lock guard(mutex_);
  if (const auto has_capacity = [&] { return tasks_.has_capacity(task->host_bytes); }; !has_capacity()) {
    if (how == detail::Submission::refuse_if_full) return nullptr;
    detail::NonBlockingScope::check_may_block("submitting to a full queue");
    task_ended_.wait(guard, has_capacity);
  }
  if (loss_) {
    task->mark_ended(loss_);
    return task;
  }
  tasks_.add(task);
  SubmitHeader header{task->slot, stream ? stream->number() : 0};
  const Events external = add_dependencies(task, call.after, header);
  if (stream) RemoteTask::add_dependency(std::exchange(stream->last, task), task);
  task->resources = {{}, post_submit(call, header, connection_.outbox()), std::move(call.result)};
  task->sends_pieces = !task->resources.unsent.empty();
  task->external_events = external.size();
  // The task keeps its host data alive but not its buffers, so the server can tell when only tasks still use a buffer.
  for (detail::Argument& argument : call.arguments) {
    if (auto* host = std::get_if<detail::HostBytes>(&argument))
      task->resources.host_data.push_back(std::move(host->owner));
  }
  if (external.empty()) post_arrays(*task);
  const bool device_is_saturated = tasks_.size() > 4 * std::size_t{info_.threads};
  guard.unlock();

  connection_.flush(device_is_saturated ? wire::Connection::FlushMode::batched : wire::Connection::FlushMode::now);
  for (const std::shared_ptr<detail::EventState>& event : external) {
    event->on_end([self = shared_from_this(), task, event] { self->on_external_event(*task, event->failure()); });
  }
  return task;
}

Client::Events Client::add_dependencies(const std::shared_ptr<RemoteTask>& task, const Events& events,
                                        SubmitHeader& header) const {
  Events external;
  for (const std::shared_ptr<detail::EventState>& event : events) {
    const auto earlier = std::dynamic_pointer_cast<RemoteTask>(event);
    if (earlier && earlier->client.lock().get() == this && !earlier->ended()) {
      if (RemoteTask::add_dependency(earlier, task)) header.after.push_back(earlier->slot);
    } else if (!event->ended() || event->failure()) {
      external.push_back(event);
    }
  }
  header.held = !external.empty();
  return external;
}

void Client::post_arrays(RemoteTask& task) {
  for (wire::Outbox::BulkData& array : std::exchange(task.resources.unsent, {}))
    connection_.outbox().post(std::move(array));
}

void Client::on_external_event(RemoteTask& task, const detail::FailurePtr& failure) {
  {
    const std::scoped_lock guard(mutex_);
    if (!task.external_failure) task.external_failure = failure;
    if (--task.external_events > 0 || task.done_received || task.ended()) return;
    connection_.outbox().post([&](wire::Builder& builder) {
      return wire::CreateRelease(builder, task.slot, encode(builder, task.external_failure));
    });
    if (!task.external_failure) post_arrays(task);
  }
  connection_.flush();
}

bool Client::cancel(RemoteTask& task) {
  std::unique_lock guard(mutex_);
  if (task.done_received || task.ended()) return false;
  task.is_cancelled = true;
  const std::uint64_t number = new_number();
  connection_.outbox().post([&](wire::Builder& builder) { return wire::CreateCancel(builder, number, task.slot); });
  if (detail::NonBlockingScope::active()) {
    guard.unlock();
    connection_.flush();
    return false;
  }
  try {
    return await_reply(number, guard).yes;
  } catch (const DeviceLost&) {
    return false;
  }
}

void Client::withdraw(RemoteTask& task) {
  std::unique_lock guard(mutex_);
  if (task.done_received || task.ended()) return;
  connection_.outbox().post([&](wire::Builder& builder) { return wire::CreateCancel(builder, 0, task.slot, true); });
  guard.unlock();
  connection_.flush();
}

wire::ReceiveBuffer Client::receive_buffer_for(const wire::Message& message, std::size_t bytes) {
  const wire::Done* done = message.body_as_Done();
  const wire::Piece* piece = message.body_as_Piece();
  if (!done && !piece) throw wire::ProtocolError("a message has a payload that it has no use for");
  const std::shared_ptr<RemoteTask> task = done ? record_done(*done) : task_of(*piece);
  if (bytes > task->missing_result_bytes) throw wire::ProtocolError("a result is longer than the server has said");
  const std::size_t missing = std::exchange(task->missing_result_bytes, task->missing_result_bytes - bytes);
  return task->result_end ? wire::ReceiveBuffer{nullptr, {task->result_end - missing, bytes}} : wire::ReceiveBuffer{};
}

void Client::receive(const wire::Message& message, const wire::ReceiveBuffer& /*payload*/) {
  if (const wire::Done* done = message.body_as_Done()) {
    complete_if_received(*record_done(*done));
  } else if (const wire::Piece* piece = message.body_as_Piece()) {
    complete_if_received(*task_of(*piece));
  } else if (const wire::Reply* reply = message.body_as_Reply()) {
    on_reply(reply->request(), decode(reply->failure()),
             {reply->yes(), reply->size(), reply->status() ? decode(*reply->status()) : DeviceStatus{},
              decode(reply->parameters())});
  } else if (const wire::Welcome* welcome = message.body_as_Welcome()) {
    on_welcome(*welcome);
  } else if (const wire::Goodbye* goodbye = message.body_as_Goodbye()) {
    throw IoError(goodbye->reason()->str());
  } else if (!message.body_as_Ping()) {
    throw wire::ProtocolError("a message is of a kind that a client does not take");
  }
}

bool Client::expects_input() {
  const std::scoped_lock guard(mutex_);
  return tasks_.size() > 0 || !requests_.empty();
}

void Client::on_welcome(const wire::Welcome& welcome) {
  if (server_devices_ > 0 || welcome.version() != wire::protocol_version || welcome.device_count() == 0 ||
      welcome.queue_tasks() == 0 || welcome.threads() == 0 || welcome.threads() > max_device_threads) {
    throw wire::ProtocolError("the server's welcome makes no sense");
  }
  server_devices_ = welcome.device_count();
  info_.model = welcome.model()->str();
  info_.kind = static_cast<DeviceKind>(welcome.kind());
  info_.threads = welcome.threads();
  info_.memory_bytes = welcome.memory_bytes();
  info_.cores.assign(welcome.cores()->begin(), welcome.cores()->end());
  tasks_.set_limits(std::min<std::size_t>(options_.queue_tasks, welcome.queue_tasks()),
                    std::min<std::size_t>(options_.queue_bytes, welcome.queue_bytes()));
  if (options_.trace) trace_.emplace(options_.trace, info_);
  on_reply(hello_request, nullptr, {});
}

void Client::on_reply(std::uint64_t number, detail::FailurePtr failure, Response response) {
  std::unique_lock guard(mutex_);
  const auto request = requests_.extract(number);
  guard.unlock();
  if (!request) return;  // a cancel from inside a callback does not wait for its reply
  request.mapped()->response = std::move(response);
  request.mapped()->end(std::move(failure));
}

std::shared_ptr<RemoteTask> Client::task_of(const wire::Piece& piece) {
  const std::scoped_lock guard(mutex_);
  const std::shared_ptr<RemoteTask>& task = tasks_.at(piece.id());
  if (!task->done_received) throw wire::ProtocolError("the server sends a result that it has not reported");
  return task;
}

std::shared_ptr<RemoteTask> Client::record_done(const wire::Done& done) {
  std::unique_lock guard(mutex_);
  std::shared_ptr<RemoteTask> task = tasks_.at(done.slot());
  if (std::exchange(task->done_received, true)) return task;
  if (task->sends_pieces) connection_.outbox().withdraw_arguments(task->slot);
  guard.unlock();
  task->read_done(done);
  if (trace_) trace_->record(task->kernel, task->times(), task->reported_failure != nullptr);
  return task;
}

void Client::complete_if_received(RemoteTask& task) {
  if (task.missing_result_bytes > 0) return;
  RemoteTasks ended;
  {
    const std::scoped_lock guard(mutex_);
    tasks_.complete(task, ended);
  }
  notify_completed(ended);
}

void Client::notify_completed(const RemoteTasks& ended) {
  task_ended_.notify_all();
  const detail::NonBlockingScope scope;
  for (const std::shared_ptr<RemoteTask>& task : ended) {
    task->resources = {};
    task->notify();
  }
}

}  // namespace yoke::remote
