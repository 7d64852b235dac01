// Tests what happens when a client or a server dies or hangs.

#include <array>

#include "align_runs.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

using Loss = AlignRuns;

/// Returns the `by_client` record of the program named "victim", or null.
nlohmann::json victim_in(const nlohmann::json& status) {
  for (const nlohmann::json& client : status.at("by_client")) {
    if (client.at("client").get<std::string>().starts_with("victim ")) return client;
  }
  return nullptr;
}

TEST_F(Loss, KilledClientsLeaveNothingBehindAndSpareABystander) {
  const ServerProcess server(*this, "server", "--threads 2 --client-threads 1");
  folder.write("endless.fa", ">r\n" + std::string(1'000'000, 'A'));
  const ShellJob bystander =
      start(fmt::format("{} > expected\nuntil {} | cmp - expected || exit; [ -e enough ]; do :; done", search,
                        on(server.unix_address, search)));
  for (int round = 0; round < 100; ++round) {
    SCOPED_TRACE(round);
    const std::string& address = round % 4 < 2 ? server.unix_address : server.tcp_address;
    const bool uploads = round % 2 == 0;
    const ShellJob victim =
        start("exec -a victim " + (uploads ? "test_client upload " + address
                                           : on(address, "yoke align endless.fa endless.fa --score-only")));
    ASSERT_TRUE(server.wait_for_status([&](const nlohmann::json& now) {
      const nlohmann::json client = victim_in(now);
      return !client.is_null() && client.at("memory_used_bytes") > 0 && (uploads || client.at("running") > 0);
    }));
    victim.signal(SIGKILL);
    ASSERT_TRUE(server.wait_for_status([](const nlohmann::json& now) { return victim_in(now).is_null(); }));
  }
  folder.write("enough", "");
  const ProcessResult finished = bystander.finish();
  EXPECT_EQ(finished.status, 0) << finished.output << finished.errors;
  EXPECT_TRUE(server.becomes_idle());
}

TEST_F(Loss, ABusyServerIsNotALostOne) {
  const BlockedServer server(*this, "server");
  const ShellJob waiting = start(on(server.tcp_address, pairs));
  ASSERT_TRUE(server.wait_for_queued_clients(1));
  constexpr std::chrono::seconds beyond_client_timeout{7};
  EXPECT_FALSE(
      eventually([&] { return server.blocking_client.has_exited() || waiting.has_exited(); }, beyond_client_timeout));
  server.release();
  EXPECT_EQ(server.blocking_client.finish().status, 0);
  expect_local_output(waiting.finish(), pairs);
}

class ServerLoss : public AlignRuns, public ::testing::WithParamInterface<int> {};

// One server's loss is tested on four clients at once, because noticing a stopped server takes seconds.
TEST_P(ServerLoss, FailsOverToAnotherServerOrGivesAClearError) {
  const BlockedServer failing(*this, "doomed");
  const ServerProcess spare(*this, "spare");
  const std::array with_spare{start(on(spare.tcp_address, on(failing.unix_address + "@100", pairs))),
                              start(on(spare.unix_address, on(failing.tcp_address + "@100", search)))};
  const std::array alone{start(on(failing.unix_address, search) + " -o out.tsv --timeout 2"),
                         start(on(failing.tcp_address, pairs) + " -o out.tsv --timeout 2")};
  ASSERT_TRUE(failing.wait_for_queued_clients(4));
  failing.job.signal(GetParam());

  expect_local_output(with_spare[0].finish(), pairs);
  expect_local_output(with_spare[1].finish(), search);
  for (std::size_t client = 0; client < alone.size(); ++client) {
    const ProcessResult finished = alone.at(client).finish();
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.errors, HasSubstr(failing.addresses()[client] + ": the server is lost"));
  }
  EXPECT_THAT(files(), Not(Contains(::testing::AnyOf("out.tsv", ::testing::EndsWith(".part")))));
}

INSTANTIATE_TEST_SUITE_P(Signals, ServerLoss, ::testing::Values(SIGKILL, SIGSTOP),
                         [](const auto& signal) { return signal.param == SIGKILL ? "killed" : "stopped"; });

}  // namespace
}  // namespace yoke::testing
