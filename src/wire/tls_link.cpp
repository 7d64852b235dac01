// Implements the TCP link with OpenSSL, on a non-blocking socket.

#include "wire/tls_link.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <mutex>

namespace yoke::wire {
namespace {

constexpr std::string_view key_identity = "yoke";

unsigned copy_secret(SSL* session, unsigned char* secret, unsigned /*capacity*/) {
  const auto& key = *static_cast<const Key*>(SSL_get_app_data(session));
  std::ranges::copy(key.secret, secret);
  return key.secret.size();
}

SSL_CTX* shared_context() {
  static SSL_CTX* const context = [] {
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);  // a global device outlives atexit handlers
    SSL_CTX* created = SSL_CTX_new(TLS_method());
    if (!created) throw IoError("OpenSSL cannot start");
    SSL_CTX_set_min_proto_version(created, TLS1_3_VERSION);
    SSL_CTX_set_ciphersuites(created, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256");
    SSL_CTX_set1_groups_list(created, "X25519:P-256");  // larger curves take milliseconds
    SSL_CTX_set_num_tickets(created, 0);
    SSL_CTX_set_mode(created, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_options(created, SSL_OP_IGNORE_UNEXPECTED_EOF);  // the framing already reveals truncation
    SSL_CTX_set_read_ahead(created, 1);
    SSL_CTX_set_psk_server_callback(created,
                                    [](SSL* session, const char* identity, unsigned char* secret, unsigned capacity) {
                                      return identity == key_identity ? copy_secret(session, secret, capacity) : 0U;
                                    });
    SSL_CTX_set_psk_client_callback(created, [](SSL* session, const char* /*hint*/, char* identity,
                                                unsigned identity_capacity, unsigned char* secret, unsigned capacity) {
      identity[key_identity.copy(identity, identity_capacity - 1)] = '\0';
      return copy_secret(session, secret, capacity);
    });
    return created;
  }();
  return context;
}

/// Returns a BIO that writes with `MSG_NOSIGNAL`. OpenSSL's own socket BIO would raise SIGPIPE in the user's program.
BIO* writer_without_sigpipe(Descriptor& socket) {
  static BIO_METHOD* const method = [] {
    BIO_METHOD* created = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "quiet socket");
    BIO_meth_set_write(created, [](BIO* writer, const char* bytes, int size) {
      const ssize_t sent = send(static_cast<Descriptor*>(BIO_get_data(writer))->number(), bytes, size, MSG_NOSIGNAL);
      BIO_clear_retry_flags(writer);
      if (sent < 0 && errno == EAGAIN) BIO_set_retry_write(writer);
      return static_cast<int>(sent);
    });
    BIO_meth_set_ctrl(created, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return created;
  }();
  BIO* writer = BIO_new(method);
  if (!writer) throw std::bad_alloc();
  BIO_set_data(writer, &socket);
  return writer;
}

/// Either side's end of a TLS session.
class TlsLink final : public Link {
 public:
  TlsLink(Descriptor socket, Key key, void (*set_role)(SSL*)) : socket_(std::move(socket)), key_(std::move(key)) {
    if (!session_) throw std::bad_alloc();
    SSL_set_app_data(session_.get(), &key_);
    SSL_set_bio(session_.get(), BIO_new_socket(socket_.number(), BIO_NOCLOSE), writer_without_sigpipe(socket_));
    set_role(session_.get());
    if (!set_interest(EPOLL_CTL_ADD, EPOLLIN)) throw_errno("watch a socket");
  }

  /// Advances the handshake. Returns false if it is not complete yet.
  bool try_handshake() { return attempt(SSL_do_handshake) > 0; }

  std::size_t read(std::span<std::byte> buffer) override {
    const std::size_t count =
        attempt([&](SSL* session) { return SSL_read(session, buffer.data(), limited(buffer.size())); });
    may_hold_input_ = count > 0;
    return count;
  }
  std::size_t write(std::span<const std::byte> bytes) override {
    return attempt([&](SSL* session) { return SSL_write(session, bytes.data(), limited(bytes.size())); });
  }
  bool writes_are_costly() const override { return true; }

  bool arm() override {
    const std::scoped_lock guard(mutex_);
    if (!std::exchange(armed_, true)) set_interest(EPOLL_CTL_MOD, EPOLLIN);
    return may_hold_input_ && SSL_has_pending(session_.get()) == 1;
  }
  void disarm() override {
    const std::scoped_lock guard(mutex_);
    if (std::exchange(armed_, false)) set_interest(EPOLL_CTL_MOD, 0);
  }

  void wait(bool until_writable, detail::Clock::time_point deadline) override {
    std::array<pollfd, 2> watched{{{input_.number(), POLLIN}, {until_writable ? socket_.number() : -1, POLLOUT}}};
    waker_.sleep(watched, deadline);
  }
  void interrupt() override { waker_.wake(); }
  void shut_down() override { shutdown(socket_.number(), SHUT_RDWR); }

 private:
  static int limited(std::size_t bytes) { return static_cast<int>(std::min<std::size_t>(bytes, 1 << 20)); }

  /// Sets the events that wake the thread in `wait`. Unlike a `poll` list, an epoll set can change during the sleep.
  bool set_interest(int operation, std::uint32_t events) const {
    epoll_event interest{events};
    return epoll_ctl(input_.number(), operation, socket_.number(), &interest) == 0;
  }

  /// Makes an OpenSSL call and turns its errors into exceptions. Returns its result, or 0 if it would block.
  template <class Call>
  std::size_t attempt(const Call& call) {
    const std::scoped_lock guard(mutex_);
    if (ERR_peek_error() != 0) ERR_clear_error();  // drop errors left by the program's own OpenSSL calls
    const int result = call(session_.get());
    if (result > 0) return result;
    const int error = SSL_get_error(session_.get(), result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
    if (error != SSL_ERROR_SSL) throw HangUp();
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    const int reason = ERR_GET_REASON(code);
    if (reason == SSL_R_BINDER_DOES_NOT_VERIFY || reason == SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER ||
        reason == SSL_R_TLSV1_ALERT_DECRYPT_ERROR) {
      throw IoError(fmt::format("wrong key: the other side does not have the one in {}", key_.path.string()));
    }
    const char* text = ERR_reason_error_string(code);
    throw IoError(fmt::format("the other side does not speak yoke's TLS: {}", text ? text : "unknown error"));
  }

  Descriptor socket_;
  Descriptor input_{epoll_create1(EPOLL_CLOEXEC), "watch a socket"};
  Waker waker_;
  Key key_;
  std::mutex mutex_;  // an SSL object cannot read and write at the same time
  std::unique_ptr<SSL, decltype(&SSL_free)> session_{SSL_new(shared_context()), SSL_free};
  bool armed_ = true;
  /// False after a read that returned nothing. OpenSSL reports a partial record as pending input too, but that cannot
  /// be read until more arrives on the socket.
  std::atomic<bool> may_hold_input_{true};
};

}  // namespace

std::unique_ptr<Link> accept_tls(Descriptor socket, const Key& key) {
  return std::make_unique<TlsLink>(std::move(socket), key, SSL_set_accept_state);
}

std::unique_ptr<Link> connect_tls(Descriptor socket, const Key& key, detail::Clock::time_point deadline) {
  auto link = std::make_unique<TlsLink>(std::move(socket), key, [](SSL* session) {
    // No certificate authority is trusted, so a server that presents a certificate instead of the key is refused.
    SSL_set_verify(session, SSL_VERIFY_PEER, nullptr);
    SSL_set_connect_state(session);
  });
  while (!link->try_handshake()) {
    if (detail::Clock::now() >= deadline) throw IoError("the server does not answer");
    link->wait(false, deadline);
  }
  return link;
}

}  // namespace yoke::wire
