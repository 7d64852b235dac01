#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "remote/encoding.hpp"
#include "remote/test_server.hpp"
#include "wire/inbox.hpp"
#include "wire/sockets.hpp"

namespace yoke::testing {

/// A scripted end of a connection. It sends exactly what a test tells it to, and reads only when asked.
class RawPeer final : private wire::Receiver {
 public:
  /// A summary of one received message.
  struct Received {
    wire::Body kind = wire::Body::NONE;  ///< `NONE` once the other side has hung up.
    std::string text;                    ///< The text of a failure or a goodbye.
    std::uint64_t slot = 0;
    std::size_t payload_bytes = 0;
    std::vector<std::byte> payload;  ///< Empty if the payload is larger than one piece.
  };

  explicit RawPeer(std::unique_ptr<wire::Link> link) : link_(std::move(link)) {}
  /// Connects to `server` as a client, but does not send `Hello` yet.
  explicit RawPeer(const PrivateServer& server);

  /// Sends the message whose body `build(builder)` returns, with a payload of zeros.
  template <class Build>
  void send(const Build& build, std::size_t payload_bytes = 0) {
    wire::Builder builder;
    builder.Finish(wrap(builder, build(builder)));
    send_frame(std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize())), payload_bytes);
  }
  /// Sends the message that `create(builder, fields...)` returns.
  template <class Create, class... Fields>
  void send_message(const Create& create, const Fields&... fields) {
    send([&](wire::Builder& builder) { return create(builder, fields...); });
  }
  void send_piece(wire::PayloadKind kind, std::uint64_t id, std::size_t bytes, std::uint8_t argument = 0);
  void send_frame(std::span<const std::byte> message, std::size_t payload_bytes = 0);
  /// Returns without an error if the other side has hung up.
  void send_bytes(std::span<const std::byte> bytes);
  void hang_up() { link_->shut_down(); }

  Received read_message();
  /// Reads the next message of this kind, skipping others. Throws if the other side hangs up first.
  Received read_message(wire::Body kind);

  // These act as a client: each sends a request, waits for the answer, and throws if the server refuses.

  void handshake();
  void allocate(std::uint64_t handle, std::size_t bytes, bool upload = false);

 private:
  template <class Table>
  static auto wrap(wire::Builder& builder, flatbuffers::Offset<Table> body) {
    return wire::CreateMessage(builder, wire::BodyTraits<Table>::enum_value, body.Union());
  }

  wire::ReceiveBuffer receive_buffer_for(const wire::Message& message, std::size_t bytes) override;
  void receive(const wire::Message& message, const wire::ReceiveBuffer& payload) override;

  std::unique_ptr<wire::Link> link_;
  wire::Inbox inbox_{*this};
  std::size_t payload_bytes_ = 0;
  std::vector<std::byte> payload_;
  std::deque<Received> received_;
};

/// Builds a `Submit` message. A test may set any of its fields to an invalid value.
struct RawTask {
  template <class... Parameters>
  RawTask(std::uint32_t number, const Kernel<Parameters...>& declared, std::vector<wire::Argument> given = {})
      : slot(number),
        kernel(declared.name),
        parameters{remote::encode(detail::Passing<Parameters>::parameter)...},
        arguments(std::move(given)) {}

  flatbuffers::Offset<wire::Submit> operator()(wire::Builder& builder) const {
    return wire::CreateSubmitDirect(builder, slot, kernel.c_str(), &parameters, &arguments, 0, &after, 0, 0, held);
  }

  std::uint32_t slot;
  std::string kernel;
  std::vector<wire::Parameter> parameters;
  std::vector<wire::Argument> arguments;
  std::vector<std::uint32_t> after;
  bool held = false;
};

inline wire::Argument attached(std::size_t bytes) { return {{0, 0, bytes}, wire::Source::attached}; }
inline wire::Argument following(std::size_t bytes) { return {{0, 0, bytes}, wire::Source::following}; }
inline wire::Argument resident(std::uint64_t buffer, std::size_t offset, std::size_t bytes) {
  return {{buffer, offset, bytes}, wire::Source::resident};
}

/// A real client connected to a `RawPeer` that acts as its server. The handshake is already done.
class MockServer {
 public:
  /// If `welcome` is not empty, it is a complete frame to send instead of the default `Welcome`.
  explicit MockServer(std::string_view transport, DeviceOptions options = {}, std::span<const std::byte> welcome = {});

  const Device& client() const { return *client_; }
  RawPeer& peer() const { return *peer_; }

 private:
  ScratchFolder folder_;
  std::unique_ptr<Device> client_;
  std::unique_ptr<RawPeer> peer_;  // destroyed first, because the client's destructor waits for its tasks
};

wire::Descriptor await_connection(const wire::Listener& listener);

}  // namespace yoke::testing
