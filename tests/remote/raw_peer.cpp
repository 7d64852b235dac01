#include "remote/raw_peer.hpp"

#include <future>

#include "wire/shared_memory_link.hpp"
#include "wire/tls_link.hpp"

namespace yoke::testing {
namespace {

using detail::Clock;

std::unique_ptr<wire::Link> link_to(const PrivateServer& server) {
  const Clock::time_point deadline = Clock::now() + patience;
  const wire::Address address = wire::Address::parse(server.address());
  wire::Descriptor socket = wire::connect_to(address, deadline);
  return address.is_local() ? wire::connect_shared_memory(std::move(socket), deadline)
                            : wire::connect_tls(std::move(socket), wire::Key::read(server.key_file()), deadline);
}

std::string text_of(const wire::Failure* failure) { return failure ? failure->message()->str() : ""; }

}  // namespace

RawPeer::RawPeer(const PrivateServer& server) : RawPeer(link_to(server)) {}

void RawPeer::send_piece(wire::PayloadKind kind, std::uint64_t id, std::size_t bytes, std::uint8_t argument) {
  send([&](wire::Builder& builder) { return wire::CreatePiece(builder, kind, id, argument); }, bytes);
}

void RawPeer::send_frame(std::span<const std::byte> message, std::size_t payload_bytes) {
  const wire::FramePrefix prefix{static_cast<std::uint32_t>(message.size()), static_cast<std::uint32_t>(payload_bytes)};
  send_bytes(std::as_bytes(std::span(&prefix, 1)));
  send_bytes(message);
  send_bytes(std::as_bytes(std::span<const char>(std::string(payload_bytes, '\0'))));
}

void RawPeer::send_bytes(std::span<const std::byte> bytes) try {
  const auto all_written = [&] {
    while (const std::size_t count = bytes.empty() ? 0 : link_->write(bytes)) bytes = bytes.subspan(count);
    return bytes.empty();
  };
  if (!eventually(all_written)) throw std::runtime_error("the other side does not read");
} catch (const wire::HangUp&) {
  // `read_message` reports the hang-up, after the other side's remaining messages.
}

RawPeer::Received RawPeer::read_message() try {
  for (const Clock::time_point deadline = Clock::now() + patience; received_.empty();) {
    if (Clock::now() > deadline) throw std::runtime_error("the other side says nothing");
    if (!inbox_.read_from(*link_) && !link_->arm()) link_->wait(false, deadline);
  }
  Received first = std::move(received_.front());
  received_.pop_front();
  return first;
} catch (const wire::HangUp&) {
  return {};
}

RawPeer::Received RawPeer::read_message(wire::Body kind) {
  for (std::string last_text;;) {
    Received received = read_message();
    if (received.kind == kind) return received;
    if (received.kind == wire::Body::NONE) throw std::runtime_error("the other side has hung up: " + last_text);
    last_text = received.text;
  }
}

void RawPeer::handshake() {
  send_message(wire::CreateHelloDirect, wire::protocol_version, wire::protocol_version, 0, "raw");
  read_message(wire::Body::Welcome);
}

void RawPeer::allocate(std::uint64_t handle, std::size_t bytes, bool upload) {
  send_message(wire::CreateAllocate, handle, bytes, upload);
  if (const Received reply = read_message(wire::Body::Reply); !reply.text.empty()) throw OutOfMemory(reply.text);
}

wire::ReceiveBuffer RawPeer::receive_buffer_for(const wire::Message& /*message*/, std::size_t bytes) {
  payload_bytes_ = bytes;
  payload_.assign(bytes <= wire::piece_bytes ? bytes : 0, {});
  return {nullptr, payload_};
}

void RawPeer::receive(const wire::Message& message, const wire::ReceiveBuffer& /*payload*/) {
  Received& received = received_.emplace_back(
      Received{message.body_type(), "", 0, std::exchange(payload_bytes_, 0), std::exchange(payload_, {})});
  if (const wire::Goodbye* goodbye = message.body_as_Goodbye()) received.text = goodbye->reason()->str();
  if (const wire::Reply* reply = message.body_as_Reply()) received.text = text_of(reply->failure());
  if (const wire::Submit* submit = message.body_as_Submit()) received.slot = submit->slot();
  if (const wire::Piece* piece = message.body_as_Piece()) received.slot = piece->id();
  if (const wire::Done* done = message.body_as_Done()) {
    received.text = text_of(done->failure());
    received.slot = done->slot();
  }
}

MockServer::MockServer(std::string_view transport, DeviceOptions options, std::span<const std::byte> welcome) {
  options.key_file = folder_ / "key";
  const wire::Key key = wire::Key::read_or_create(options.key_file);
  const bool local = transport == "unix";
  const wire::Listener listener(wire::Address::parse(local ? "unix:" + folder_ / "socket" : "tcp://127.0.0.1:0"), "");
  std::future<Device> opened = std::async(std::launch::async, [&] { return open(listener.address().text(), options); });

  wire::Descriptor socket = await_connection(listener);
  peer_ = std::make_unique<RawPeer>(local ? wire::accept_shared_memory(std::move(socket))
                                          : wire::accept_tls(std::move(socket), key));
  peer_->read_message(wire::Body::Hello);
  const std::vector<unsigned> no_cores;
  if (welcome.empty()) {
    peer_->send_message(wire::CreateWelcomeDirect, wire::protocol_version, 1, "mock", 1, 64 * mib, &no_cores,
                        wire::max_queue_tasks, wire::max_queue_bytes, 0);
  }
  peer_->send_bytes(welcome);
  client_ = std::make_unique<Device>(opened.get());
}

wire::Descriptor await_connection(const wire::Listener& listener) {
  pollfd readable{listener.descriptor(), POLLIN};
  wire::poll_until({&readable, 1}, Clock::now() + patience);
  std::optional<wire::Listener::Accepted> accepted = listener.accept();
  if (!accepted) throw std::runtime_error("nobody calls");
  return std::move(accepted->socket);
}

}  // namespace yoke::testing
