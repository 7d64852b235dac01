#include "remote/server/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/builtin_kernels.hpp"
#include "core/directory.hpp"
#include "core/saturating.hpp"
#include "remote/encoding.hpp"
#include "remote/server/decoded_submit.hpp"
#include "remote/server/outgoing_result.hpp"
#include "remote/server/session_manager.hpp"

namespace yoke::remote {
namespace {

using wire::Body;
using wire::ProtocolError;

/// Makes the name that a client gave safe for logs and tables, by truncating it and replacing unprintable characters.
std::string printable_name(std::string_view text) {
  std::string name(text.substr(0, 64));
  std::ranges::replace_if(
      name, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name;
}

std::string_view buffer_name(const flatbuffers::String* name) {
  if (name->size() > detail::max_name_bytes) throw ProtocolError("a buffer's name is too long");
  return decode(name);
}

}  // namespace

Session::Session(SessionManager& manager, std::unique_ptr<wire::Link> link, std::string origin, bool has_hello_timeout)
    : manager_(manager),
      connection_(std::move(link), *this),
      has_hello_timeout_(has_hello_timeout),
      name_(std::move(origin)) {}

void Session::run() {
  std::string goodbye;
  try {
    connection_.run(std::chrono::seconds(1), [this](bool had_input) { tick(had_input); });
  } catch (const wire::HangUp&) {
    if (handshake_done_)
      manager_.log(LogLevel::info,
                   fmt::format("{} has left, with {} tasks unfinished", name_, unfinished_tasks_.load()));
  } catch (const std::exception& error) {
    goodbye = error.what();
    manager_.log(LogLevel::warning,
                 fmt::format("{} is {}: {}", name_, handshake_done_ ? "dismissed" : "refused", goodbye));
  }
  connection_.hang_up(goodbye);
  release_resources();
}

void Session::disconnect(const std::string& reason) { connection_.stop(std::make_exception_ptr(IoError(reason))); }

void Session::tick(bool had_input) {
  // On a slow network the client's ping may be queued behind its own tasks for longer than its timeout. So any input
  // is answered with a ping.
  if (had_input && handshake_done_) connection_.send(wire::CreatePing);
  if (const detail::FailurePtr loss = handshake_done_ ? device_->loss() : nullptr) throw IoError(loss->message);
  detail::Block::release_spares(std::chrono::seconds(1));
  constexpr unsigned hello_timeout_seconds = 5;
  if (has_hello_timeout_ && !handshake_done_ && ++ticks_ > hello_timeout_seconds) throw IoError("no hello has come");
}

void Session::release_resources() {
  // Reverse slot order is roughly newest first, so few tasks start just before they are cancelled.
  std::for_each(slots_.rbegin(), slots_.rend(), [](const Slot& slot) {
    if (slot.task) slot.task->cancel();
  });
  handles_ = HandleTable();
  for (const Slot& slot : slots_) {
    if (slot.task) slot.task->wait_until(detail::Clock::time_point::max());
  }
  std::unique_lock guard(mutex_);
  const auto released = std::tuple(std::move(device_), std::move(tenant_), std::move(slots_));
  guard.unlock();
  detail::Block::release_spares(std::chrono::seconds(0));
}

std::optional<ClientStatus> Session::status_on(const detail::Backend& device) {
  std::unique_lock guard(mutex_);
  if (device_.get() != &device) return std::nullopt;
  std::vector<std::shared_ptr<detail::EventState>> tasks;
  for (const Slot& slot : slots_) {
    if (slot.task) tasks.push_back(slot.task);
  }
  const std::shared_ptr<detail::Tenant> tenant = tenant_;
  guard.unlock();
  ClientStatus status = tenant->status(tasks);
  status.name = name_;
  return status;
}

const Session::Slot& Session::used_slot(std::uint64_t number) const {
  if (number >= slots_.size() || !slots_[number].task)
    throw ProtocolError(fmt::format("slot {} has had no task", number));
  return slots_[number];
}

PendingInputs& Session::inputs_of(std::uint64_t slot) const {
  if (!used_slot(slot).inputs) throw ProtocolError(fmt::format("the task in slot {} waits for nothing", slot));
  return *slots_[slot].inputs;
}

wire::ReceiveBuffer Session::receive_buffer_for(const wire::Message& message, std::size_t bytes) {
  if (!handshake_done_) throw ProtocolError("the first message must be a hello");
  if (message.body_as_Submit()) {
    const auto block = std::make_shared<detail::Block>(bytes, detail::Block::Contents::any);
    return {block, block->bytes()};
  }
  const wire::Piece* piece = message.body_as_Piece();
  if (piece && piece->kind() == wire::PayloadKind::argument)
    return inputs_of(piece->id()).receive_buffer(piece->argument(), bytes);
  if (piece && piece->kind() == wire::PayloadKind::upload) return handles_.upload_buffer(piece->id(), bytes);
  throw ProtocolError("a message has a payload that it has no use for");
}

void Session::receive(const wire::Message& message, const wire::ReceiveBuffer& payload) {
  check_limits();
  if (message.body_as_Ping()) return connection_.send(wire::CreatePing);
  if (handshake_done_ == (message.body_type() == Body::Hello))
    throw ProtocolError("the first message must be a hello, and no other");
  switch (message.body_type()) {
    case Body::Hello: return on_hello(*message.body_as_Hello());
    case Body::Submit: return on_submit(*message.body_as_Submit(), payload);
    case Body::Allocate: return on_allocate(*message.body_as_Allocate());
    case Body::Drop: return handles_.drop(message.body_as_Drop()->handle());
    case Body::Publish: return on_publish(*message.body_as_Publish());
    case Body::Find: return on_find(*message.body_as_Find());
    case Body::AskStatus: return on_ask_status(message.body_as_AskStatus()->request());
    case Body::AskKernel: return on_ask_kernel(*message.body_as_AskKernel());
    case Body::Piece: return on_piece(*message.body_as_Piece(), payload);
    case Body::Release: {
      const wire::Release& release = *message.body_as_Release();
      return inputs_of(release.slot()).release(decode(release.failure()));
    }
    case Body::Cancel: {
      const wire::Cancel& cancel = *message.body_as_Cancel();
      if (cancel.only_if_waiting()) return used_slot(cancel.slot()).task->withdraw();
      return reply(cancel.request(), nullptr, used_slot(cancel.slot()).task->cancel());
    }
    default: throw ProtocolError("a message is of a kind that this server does not take");
  }
}

// A client that respects its queue limits never comes near either of these.
void Session::check_limits() {
  if (connection_.outbox().queued_bytes() > wire::max_queue_bytes)
    throw ProtocolError("it sends on, but does not read");
  if (tenant_ && tenant_->live_objects() > 2 * std::max(handles_.capacity(), wire::max_queue_tasks))
    throw ProtocolError("too many cancelled tasks lie behind an unfinished one");
}

void Session::on_hello(const wire::Hello& hello) {
  if (hello.oldest_version() > wire::protocol_version || hello.newest_version() < wire::protocol_version) {
    throw IoError(
        fmt::format("the client speaks versions {} to {} of the protocol, and the server version {}; update the older",
                    hello.oldest_version(), hello.newest_version(), wire::protocol_version));
  }
  const SessionManager::ExportedDevice& exported = manager_.device_for_new_client(hello.device());
  if (const detail::FailurePtr loss = exported.device->loss()) throw IoError(loss->message);
  quota_ = exported.quota;
  handles_ = HandleTable(quota_.memory_bytes);
  std::shared_ptr<detail::Tenant> tenant = exported.device->add_tenant(quota_);
  {
    const std::scoped_lock guard(mutex_);
    name_ = fmt::format("{} ({})", printable_name(decode(hello.name())), name_);
    device_ = exported.device;
    tenant_ = std::move(tenant);
  }
  handshake_done_ = true;
  manager_.log(LogLevel::info, fmt::format("{} has joined {}", name_, exported.info.name));
  connection_.send([&](wire::Builder& builder) {
    return wire::CreateWelcomeDirect(builder, wire::protocol_version, manager_.device_count(),
                                     exported.info.model.c_str(), quota_.threads, quota_.memory_bytes,
                                     &exported.info.cores, wire::max_queue_tasks, wire::max_queue_bytes,
                                     static_cast<std::uint8_t>(exported.info.kind));
  });
}

void Session::on_piece(const wire::Piece& piece, const wire::ReceiveBuffer& payload) {
  if (piece.kind() == wire::PayloadKind::argument) inputs_of(piece.id()).complete_if_ready();
  if (piece.kind() == wire::PayloadKind::upload && !payload.bytes.empty())
    handles_.commit_upload(piece.id(), payload.bytes);
}

void Session::on_submit(const wire::Submit& submit, const wire::ReceiveBuffer& payload) {
  const std::uint32_t number = submit.slot();
  if (number >= wire::max_queue_tasks ||
      (number < slots_.size() && slots_[number].task && !slots_[number].task->ended())) {
    throw ProtocolError(fmt::format("slot {} is not free", number));
  }
  // A task that exceeds the memory quota fails without allocating anything, so it does not count against the queue.
  const std::size_t asked_bytes = host_bytes(submit);
  const bool within_quota = asked_bytes <= quota_.memory_bytes;
  const std::size_t bytes = within_quota ? asked_bytes : 0;
  if (const std::size_t queued = host_bytes_; bytes > 0 && queued > 0 && queued + bytes > wire::max_queue_bytes) {
    throw ProtocolError("the client's tasks carry more than its queue holds");
  }

  DecodedSubmit decoded(submit, payload, handles_, within_quota);
  if (submit.after()) {
    if (submit.after()->size() > wire::max_queue_tasks) throw ProtocolError("a task follows too many others");
    for (const std::uint32_t earlier : *submit.after()) decoded.call.after.push_back(used_slot(earlier).task);
  }
  const auto result =
      decoded.has_result() ? std::make_shared<OutgoingResult>(tenant_, decoded.call.signature.name) : nullptr;
  decoded.call.result = result;
  const Slot slot{tenant_->submit(std::move(decoded.call), handles_.stream(submit.stream(), *device_)), decoded.inputs};
  {
    const std::scoped_lock guard(mutex_);
    if (number >= slots_.size()) slots_.resize(number + 1);
    slots_[number] = slot;
  }
  host_bytes_ += bytes;
  ++unfinished_tasks_;
  slot.task->on_end([self = shared_from_this(), number, slot, bytes, result] {
    // The client sends nothing more for a completed task. Its pending inputs must complete too, or the task would stay
    // in the device's dependency graph.
    if (slot.inputs) slot.inputs->fail(slot.task->failure());
    self->host_bytes_ -= bytes;
    self->send_done(number, *slot.task, result);
  });
}

void Session::send_done(std::uint32_t slot, detail::EventState& task, const std::shared_ptr<OutgoingResult>& result) {
  const std::span<const std::byte> bytes = result && !task.failure() ? result->bytes() : std::span<const std::byte>();
  const bool attached = bytes.size() <= wire::max_attached_bytes;
  const TaskTimes& times = task.times();
  const auto build = [&](wire::Builder& builder) {
    return wire::CreateDone(builder, slot, encode(builder, task.failure()), bytes.size(), times.queued.count(),
                            times.copying.count(), times.running.count(), times.threads);
  };
  connection_.outbox().post(build, {&bytes, attached ? 1U : 0U});
  if (!attached) {
    result->count_as_backlog();
    connection_.outbox().post({wire::PayloadKind::result, slot, 0, {result, bytes}});
  }
  const bool more_follow_soon = --unfinished_tasks_ > 0 && times.running + times.copying < detail::spin_time;
  connection_.flush(more_follow_soon ? wire::Connection::FlushMode::batched : wire::Connection::FlushMode::now);
  detail::preferred_poller = std::shared_ptr<detail::Poller>(shared_from_this(), &connection_);
}

void Session::reply(std::uint64_t request, const detail::FailurePtr& failure, bool yes, std::size_t size) {
  connection_.send(
      [&](wire::Builder& builder) { return wire::CreateReply(builder, request, encode(builder, failure), yes, size); });
}

void Session::on_allocate(const wire::Allocate& allocate) {
  const std::uint64_t handle = allocate.request();
  if (handles_.full()) return reply(handle, handles_.shortage());
  const auto contents = allocate.upload() ? detail::Block::Contents::in_transit : detail::Block::Contents::zeros;
  const detail::Tenant::PendingBuffer buffer = tenant_->request_buffer(allocate.bytes(), contents);
  handles_.add_buffer(handle, {buffer.handle, 0, allocate.bytes()}, buffer.granted,
                      allocate.upload() ? allocate.bytes() : 0);
  buffer.granted->on_end(
      [self = shared_from_this(), handle, granted = buffer.granted] { self->reply(handle, granted->failure()); });
}

void Session::on_publish(const wire::Publish& publish) {
  const detail::Parameter element = decode(*publish.element());
  if (element.role != detail::Role::in) throw ProtocolError("a published buffer is for reading");
  const std::string name(buffer_name(publish.name()));
  const detail::DeviceBytes bytes = handles_.resolve(*publish.bytes(), element);
  bytes.handle->read_only = true;
  // Other clients must never wait for this client's tasks, so the name is published only after all writers complete.
  const std::shared_ptr<detail::EventState> settled =
      tenant_->submit(detail::settle_kernel(Buffer<std::byte>(bytes)).erased(), nullptr);
  settled->on_end([self = shared_from_this(), request = publish.request(), settled, name, bytes, element] {
    try {
      Event(settled).wait();
      self->reply(request, nullptr, bytes.handle->owner()->publish(name, bytes, element));
    } catch (...) {
      self->reply(request, detail::current_failure("publish"));
    }
  });
}

void Session::on_find(const wire::Find& find) {
  if (handles_.full()) return reply(find.request(), handles_.shortage());
  try {
    const std::optional<detail::DeviceBytes> bytes = device_->find(buffer_name(find.name()), decode(*find.element()));
    if (bytes) handles_.add_buffer(find.request(), *bytes);
    reply(find.request(), nullptr, bytes.has_value(), bytes ? bytes->size : 0);
  } catch (const InvalidArgument& error) {
    reply(find.request(), detail::make_failure(error.code(), error.what()));
  }
}

void Session::on_ask_kernel(const wire::AskKernel& ask) {
  try {
    const detail::Signature signature = device_->signature_of(decode(ask.name()));
    connection_.send([&](wire::Builder& builder) {
      return wire::CreateReply(builder, ask.request(), 0, false, 0, 0, encode(builder, signature.parameters));
    });
  } catch (const InvalidArgument& error) {
    reply(ask.request(), detail::make_failure(error.code(), error.what()));
  }
}

void Session::on_ask_status(std::uint64_t request) {
  DeviceStatus status = device_->status();
  for (const std::shared_ptr<Session>& session : manager_.sessions()) {
    if (session.get() == this) continue;
    if (std::optional<ClientStatus> other = session->status_on(*device_))
      status.other_clients.push_back(std::move(*other));
  }
  connection_.send([&](wire::Builder& builder) {
    return wire::CreateReply(builder, request, 0, false, 0, encode(builder, status));
  });
}

}  // namespace yoke::remote
