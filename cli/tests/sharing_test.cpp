// Tests that clients which share servers print the same output as a local run.

#include <array>

#include "align_runs.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::HasSubstr;

using Sharing = AlignRuns;

TEST_F(Sharing, EitherKindOfSocketGivesTheLocalOutput) {
  const ServerProcess server(*this, "server");
  for (const std::string& address : server.addresses()) {
    for (const std::string_view command : {pairs, search}) expect_local_output(run(on(address, command)), command);
  }
  EXPECT_GT(server.status().at("by_device").at(0).at("memory_peak_bytes"), 0);
  EXPECT_TRUE(server.becomes_idle());
}

TEST_F(Sharing, APoolOfServersAndCoresGivesTheLocalOutput) {
  const ServerProcess first(*this, "first");
  const ServerProcess second(*this, "second");
  for (const std::string_view command : {pairs, search}) {
    for (const char* weight : {"", "@1"}) {
      expect_local_output(
          run(fmt::format("YOKE_DEVICES='{} {} cpu{}' {}", first.unix_address, second.tcp_address, weight, command)),
          command);
    }
  }
  for (const ServerProcess* server : {&first, &second}) {
    EXPECT_GT(server->status().at("by_device").at(0).at("memory_peak_bytes"), 0);
  }
}

TEST_F(Sharing, EightClientsAtOnceGetTheLocalOutput) {
  const BlockedServer server(*this, "server");
  const auto command_of = [](int client) { return client % 2 == 0 ? pairs : search; };
  const auto start_client = [&](int client) {
    return start(on(client < 4 ? server.unix_address : server.tcp_address, command_of(client)));
  };
  const std::array clients{start_client(0), start_client(1), start_client(2), start_client(3),
                           start_client(4), start_client(5), start_client(6), start_client(7)};
  ASSERT_TRUE(server.wait_for_queued_clients(8));
  server.release();
  for (int client = 0; client < 8; ++client) expect_local_output(clients.at(client).finish(), command_of(client));
}

TEST_F(Sharing, AStoppedClientBlocksNoOtherAndResumesLater) {
  const BlockedServer server(*this, "server");
  const std::array stopped_clients{start("exec " + on(server.unix_address, pairs)),
                                   start("exec " + on(server.tcp_address, pairs))};
  ASSERT_TRUE(server.wait_for_queued_clients(2));
  for (const ShellJob& client : stopped_clients) client.stop();
  server.release();
  for (const std::string& address : server.addresses()) expect_local_output(run(on(address, search)), search);
  for (const ShellJob& client : stopped_clients) {
    EXPECT_FALSE(client.has_exited());
    client.signal(SIGCONT);
    expect_local_output(client.finish(), pairs);
  }
}

TEST_F(Sharing, AQuotaBoundsWhatAClientSeesAndGets) {
  const ServerProcess server(*this, "server", "--threads 3 --memory 1G --client-threads 2 --client-memory 4M");
  const nlohmann::json device = json_of(on(server.tcp_address, "yoke devices --json")).at("devices").at(0);
  EXPECT_EQ(device.at("threads"), 2);
  EXPECT_EQ(device.at("memory_bytes"), 4 << 20);
  expect_failure("test_client upload " + server.unix_address, 1, "raise the server's --client-memory");
  expect_local_output(run(on(server.unix_address, search)), search);
}

TEST_F(Sharing, ATaskBeyondTheQuotaWaitsThoughCoresAreFree) {
  const ServerProcess server(*this, "server", "--threads 2 --client-threads 1");
  const std::string endless = ">r\n" + std::string(2'000'000, 'A') + '\n';
  folder.write("endless.fa", endless + endless);
  const ShellJob greedy =
      start("exec " + on(server.unix_address, "yoke align endless.fa endless.fa --pairs --score-only"));
  ASSERT_TRUE(server.wait_for_status([](const nlohmann::json& now) {
    return ::testing::Value(now.at("by_task").dump(), HasSubstr("waiting for room in its client's quota"));
  }));
  expect_local_output(run(on(server.unix_address, search)), search);
}

}  // namespace
}  // namespace yoke::testing
