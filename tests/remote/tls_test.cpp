// Tests that the TCP transport refuses any peer that does not have the shared key.

#include <fcntl.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <csignal>

#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

wire::Descriptor connect_socket(TestServer& server) {
  return wire::connect_to(wire::Address::parse(server.endpoint().address()), detail::Clock::now() + patience);
}

/// Attempts an ordinary TLS handshake in `role`, with a self-signed certificate and no key. Returns whether it worked.
bool handshake_with_certificate(const wire::Descriptor& socket, int (*role)(SSL*)) {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Owned<X509> certificate(X509_new(), X509_free);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());

  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  const Owned<SSL> session(SSL_new(context.get()), SSL_free);
  EXPECT_EQ(SSL_use_cert_and_key(session.get(), certificate.get(), key.get(), nullptr, 1), 1);
  fcntl(socket.number(), F_SETFL, 0);  // blocking
  SSL_set_fd(session.get(), socket.number());
  const sighandler_t handler = std::signal(SIGPIPE, SIG_IGN);
  const bool accepted = role(session.get()) == 1;
  std::signal(SIGPIPE, handler);
  return accepted;
}

TEST(Tls, RefusesAWrongKey) {
  TestServer server("tcp");
  const std::string wrong = server.endpoint().folder.write("wrong", std::string(32, 'k'));
  EXPECT_THAT([&] { open(server.endpoint().address(), {.key_file = wrong}); }, throws<IoError>("wrong key", wrong));
  EXPECT_TRUE(server.eventually_logs("is refused: wrong key"));
  EXPECT_TRUE(works(server.connect()));
}

TEST(Tls, RefusesAClientWithOnlyACertificate) {
  TestServer server("tcp");
  EXPECT_FALSE(handshake_with_certificate(connect_socket(server), SSL_connect));
  EXPECT_TRUE(server.eventually_logs("is refused: the other side does not speak yoke's TLS"));
  EXPECT_TRUE(works(server.connect()));
}

TEST(Tls, RefusesAServerWithOnlyACertificate) {
  const ScratchFolder folder;
  const wire::Listener listener(wire::Address::parse("tcp://127.0.0.1:0"), "");
  const BlockingCall impostor(
      [&] { EXPECT_FALSE(handshake_with_certificate(await_connection(listener), SSL_accept)); });
  const DeviceOptions options{.key_file = folder.write("key", std::string(32, 'k'))};
  EXPECT_THAT([&] { open(listener.address().text(), options); }, throws<IoError>("certificate verify failed"));
}

TEST(Tls, RefusesPlainText) {
  TestServer server("tcp");
  const wire::Descriptor socket = connect_socket(server);
  const std::string_view request = "GET / HTTP/1.1\r\n\r\n";
  ASSERT_EQ(::write(socket.number(), request.data(), request.size()), request.size());
  EXPECT_TRUE(server.eventually_logs("is refused: the other side does not speak yoke's TLS"));
  EXPECT_TRUE(works(server.connect()));
}

}  // namespace
}  // namespace yoke::testing
