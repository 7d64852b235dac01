// Tests how `yoke serve` starts, which connections it refuses, what `yoke status` shows, and how it shuts down.

#include <sys/socket.h>
#include <sys/un.h>

#include "align_runs.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class Serve : public AlignRuns {
 protected:
  static void start_draining(const ServerProcess& server) {
    server.job.signal(SIGTERM);
    EXPECT_TRUE(server.job.wait_for_stderr("taking no new clients"));
  }
};

TEST_F(Serve, TheKeyAndTheSocketAreForTheOwnerUnlessAGroupIsNamed) {
  const ServerProcess own(*this, "own");
  const ServerProcess shared(*this, "shared", "--group $(id -gn)");
  EXPECT_EQ(output_of("stat -c %a config/yoke/key own.sock shared.sock"), "600\n600\n660\n");
}

TEST_F(Serve, AClientWithoutTheKeyIsRefused) {
  const ServerProcess server(*this, "server", "--key-file right");
  folder.write("wrong", std::string(64, 'x'));
  expect_failure(on(server.tcp_address, pairs), 1, "there is no key file");
  expect_failure(on(server.tcp_address, pairs) + " --key-file wrong", 1, "wrong key");
  EXPECT_TRUE(server.job.wait_for_stderr("is refused: wrong key"));
  expect_local_output(run(on(server.tcp_address, pairs) + " --key-file right"), pairs);
}

TEST_F(Serve, StrayBytesOnThePortAreRefused) {
  const ServerProcess server(*this, "server");
  const std::string port = server.tcp_address.substr(server.tcp_address.rfind(':') + 1);
  run(R"(exec 3<> /dev/tcp/127.0.0.1/)" + port + R"(; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3)");
  EXPECT_TRUE(server.job.wait_for_stderr("is refused: the other side does not speak yoke's TLS"));
  expect_local_output(run(on(server.tcp_address, pairs)), pairs);
}

TEST_F(Serve, StrayBytesOnTheSocketAreRefused) {
  const ServerProcess server(*this, "server");
  sockaddr_un address{AF_UNIX};
  (folder / "server.sock").copy(address.sun_path, sizeof address.sun_path - 1);
  const int raw_socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  EXPECT_EQ(connect(raw_socket, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const std::string_view request = "GET / HTTP/1.0\r\n\r\n";
  EXPECT_EQ(send(raw_socket, request.data(), request.size(), MSG_NOSIGNAL), request.size());
  EXPECT_TRUE(server.job.wait_for_stderr("is refused: stray bytes"));
  close(raw_socket);
  expect_local_output(run(on(server.unix_address, pairs)), pairs);
}

TEST_F(Serve, AStaleSocketIsReplaced) {
  { const ServerProcess killed(*this, "server"); }
  expect_failure("test -S server.sock && yoke status --device unix:server.sock", 1, "is `yoke serve` listening there?");
  EXPECT_TRUE(ServerProcess(*this, "server").becomes_idle());
}

TEST_F(Serve, AnAddressInUseIsLeftAlone) {
  const ServerProcess server(*this, "server");
  expect_failure("yoke serve --listen " + server.unix_address, 1, "another server is listening there");
  expect_failure("yoke serve --listen unix:second.sock --listen " + server.tcp_address, 1, "Address already in use");
  expect_failure("yoke serve --listen unix:a.fa", 1, "it exists and is not a socket");
  EXPECT_THAT(files(), Not(Contains("second.sock")));
  expect_local_output(run(on(server.unix_address, pairs)), pairs);
}

TEST_F(Serve, IgnoresItsOwnAddressInYokeDevices) {
  EXPECT_TRUE(ServerProcess(*this, "server", "", "env YOKE_DEVICES=unix:server.sock yoke").becomes_idle());
}

TEST_F(Serve, WrongUsageExitsWithTwo) {
  const ServerProcess other(*this, "other");
  expect_failure("yoke serve", 2, "--listen is required");
  expect_failure("yoke serve --listen server.sock", 2, "write an address as unix:PATH or tcp://HOST:PORT");
  expect_failure("yoke serve --listen tcp://127.0.0.1:65536", 2, "the port must be a number from 0 to 65535");
  const std::string serve = "yoke serve --listen unix:server.sock ";
  expect_failure(serve + "--group no-such-group", 2, "there is no group");
  expect_failure(serve + "--client-memory lots", 2, "is not a size");
  expect_failure(serve + "--client-threads 0", 2, "is not a whole number");
  expect_failure(serve + "--drain-seconds -1", 2, "is not a whole number");
  expect_failure(serve + "--device tpu", 2, "there is no device");
  expect_failure(serve + "--device " + other.unix_address, 2, "belongs to another server");
  expect_failure("yoke status", 2, "name a server");
  expect_failure("yoke status --device unix:", 2, "a socket's path");
}

TEST_F(Serve, StatusShowsClientsAndWhyTheirTasksWait) {
  const BlockedServer server(*this, "server");
  const ShellJob waiting = start("exec test_client hold " + server.tcp_address);
  ASSERT_TRUE(server.wait_for_queued_clients(1));

  // The previous `yoke status` may still count as a client for a moment.
  EXPECT_TRUE(server.wait_for_status([](const nlohmann::json& now) {
    return now.at("clients") == 2 && now.at("queued") == 1 && now.at("running") == 1;
  }));
  std::string text;
  EXPECT_TRUE(eventually([&] {
    text = output_of("YOKE_DEVICES=" + server.unix_address + " yoke status");
    return parse_table(text.substr(0, text.find("\n\n"))).at(0).at("clients") == "2";
  }));
  const std::vector<TableRow> tasks = parse_table(text.substr(text.rfind("\n\n") + 2));
  ASSERT_EQ(tasks.size(), 2);
  EXPECT_THAT(tasks[0].at("client"), HasSubstr("test_client (uid "));
  EXPECT_EQ(tasks[0].at("kernel"), "test.hold");
  EXPECT_EQ(tasks[0].at("state"), "running");
  EXPECT_THAT(tasks[1].at("client"), HasSubstr("test_client (tcp://127.0.0.1:"));
  EXPECT_EQ(tasks[1].at("state"), "waiting for cores");
}

TEST_F(Serve, ASignalLetsPresentClientsFinishAndRefusesNewOnes) {
  const BlockedServer server(*this, "server", "--trace trace.json");
  const ShellJob present = start(on(server.tcp_address, pairs));
  ASSERT_TRUE(server.wait_for_queued_clients(1));
  start_draining(server);
  EXPECT_THAT(files(), Not(Contains("server.sock")));
  expect_failure(on(server.unix_address, pairs), 1, "cannot connect");

  server.release();
  expect_local_output(present.finish(), pairs);
  EXPECT_EQ(server.job.finish().status, 0);
  EXPECT_THAT(json_of("cat trace.json").dump(), HasSubstr("align.trace_pairs"));
}

TEST_F(Serve, ASecondSignalEndsTheDrain) {
  const BlockedServer server(*this, "server", "--drain-seconds 1000");
  start_draining(server);
  server.job.signal(SIGINT);
  EXPECT_EQ(server.job.finish().status, 1);
  EXPECT_TRUE(server.blocking_client.wait_for_stderr("the server is lost"));
}

TEST_F(Serve, TheDrainHasADeadline) {
  const BlockedServer server(*this, "server", "--drain-seconds 1");
  start_draining(server);
  EXPECT_EQ(server.job.finish().status, 1);
  EXPECT_THAT(server.job.errors(), HasSubstr("stopped while clients were still at work"));
  EXPECT_TRUE(server.blocking_client.wait_for_stderr("the server is lost"));
}

}  // namespace
}  // namespace yoke::testing
