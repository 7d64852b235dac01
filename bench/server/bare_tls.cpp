#include "server/bare_tls.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "support/timing.hpp"

namespace yoke::bench {
namespace {

using Message = std::array<int, 32>;

unsigned fill_key(unsigned char* key) {
  constexpr unsigned key_bytes = 32;
  std::fill_n(key, key_bytes, 1);
  return key_bytes;
}

/// One end of a TLS 1.3 connection with a pre-shared key. It owns its socket.
class TlsEndpoint {
 public:
  TlsEndpoint(int socket, int (*handshake)(SSL*)) : socket_(socket) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    SSL* session = session_.get();
    SSL_set_min_proto_version(session, TLS1_3_VERSION);
    SSL_set_ciphersuites(session, "TLS_AES_128_GCM_SHA256");
    SSL_set_num_tickets(session, 0);
    SSL_set_read_ahead(session, 1);
    SSL_set_psk_server_callback(session, [](SSL*, const char*, unsigned char* key, unsigned) { return fill_key(key); });
    SSL_set_psk_client_callback(session, [](SSL*, const char*, char* identity, unsigned, unsigned char* key, unsigned) {
      std::memcpy(identity, "bare", sizeof "bare");
      return fill_key(key);
    });
    SSL_set_fd(session, socket);
    if (handshake(session) != 1) throw std::runtime_error("the bare TLS handshake has failed");
    fcntl(socket, F_SETFL, O_NONBLOCK);
  }
  TlsEndpoint(const TlsEndpoint&) = delete;
  TlsEndpoint& operator=(const TlsEndpoint&) = delete;
  ~TlsEndpoint() { close(socket_); }

  void send(const Message& message) const { SSL_write(session_.get(), message.data(), sizeof message); }

  /// Waits for a message. Returns false once the peer has closed the connection.
  bool receive(Message& message) const {
    using Clock = std::chrono::steady_clock;
    for (const Clock::time_point start = Clock::now();;) {
      const int result = SSL_read(session_.get(), message.data(), sizeof message);
      if (SSL_get_error(session_.get(), result) != SSL_ERROR_WANT_READ) return result > 0;
      if (pollfd readable{socket_, POLLIN}; Clock::now() - start > std::chrono::microseconds(50))
        poll(&readable, 1, -1);
    }
  }

 private:
  int socket_;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_method()), SSL_CTX_free};
  std::unique_ptr<SSL, decltype(&SSL_free)> session_{SSL_new(context_.get()), SSL_free};
};

double time_round_trips(const TlsEndpoint& endpoint, int count) {
  return seconds_of([&] {
    for (Message message{}; message[0] < count;) {
      const int sent = message[0];
      endpoint.send(message);
      if (!endpoint.receive(message) || message[0] != sent + 1)
        throw std::runtime_error("the bare TLS ping-pong has failed");
    }
  });
}

}  // namespace

double bare_tls_seconds(int count) {
  sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* address = reinterpret_cast<sockaddr*>(&loopback);
  socklen_t size = sizeof loopback;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, address, size) != 0 || listen(listener, 1) != 0 || getsockname(listener, address, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  const pid_t child = fork();
  if (child == 0) {
    const TlsEndpoint endpoint(accept(listener, nullptr, nullptr), SSL_accept);
    for (Message message{}; endpoint.receive(message); endpoint.send(message)) ++message[0];
    _exit(0);
  }
  close(listener);
  const int caller = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(caller, address, size) != 0) throw std::runtime_error("cannot connect on loopback");
  const double seconds = time_round_trips(TlsEndpoint(caller, SSL_connect), count);
  waitpid(child, nullptr, 0);
  return seconds;
}

}  // namespace yoke::bench
