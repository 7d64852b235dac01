#pragma once

#include "shell.hpp"

namespace yoke::testing {

/// Runs `yoke serve` on NAME.sock in the shell's folder and on a free loopback port. The constructor waits until the
/// server listens.
class ServerProcess {
 public:
  ServerProcess(const Shell& shell, const std::string& name, std::string_view flags = "",
                std::string_view program = "yoke")
      : unix_address("unix:" + name + ".sock"),
        job(shell.start(
            fmt::format("exec {} serve --listen tcp://127.0.0.1:0 --listen {} {}", program, unix_address, flags))),
        shell_(shell) {
    constexpr std::string_view ready = "listening on ";
    if (!job.wait_for_stderr(std::string(ready) + unix_address))
      throw std::runtime_error("the server does not start: " + job.errors());
    tcp_address = split(job.errors(), '\n').at(0).substr(ready.size());
  }

  std::vector<std::string> addresses() const { return {unix_address, tcp_address}; }
  nlohmann::json status() const { return shell_.json_of("yoke status --json --device " + unix_address); }

  /// Waits until `condition(status())` holds.
  template <class Condition>
  ::testing::AssertionResult wait_for_status(const Condition& condition) const {
    nlohmann::json last;
    if (eventually([&] { return condition(last = status()); })) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the status is still " << last.dump(2);
  }
  ::testing::AssertionResult wait_for_at_least(int count, const char* key) const {
    return wait_for_status([&](const nlohmann::json& now) { return now.at(key) >= count; });
  }
  /// Waits until the server has no clients, tasks or memory in use.
  ::testing::AssertionResult becomes_idle() const {
    return wait_for_status([](const nlohmann::json& now) {
      return now.at("clients") == 0 && now.at("queued") == 0 && now.at("running") == 0 &&
             now.at("memory_used_bytes") == 0;
    });
  }

  std::string unix_address;
  std::string tcp_address;
  ShellJob job;

 private:
  const Shell& shell_;
};

/// A server whose only core is blocked until `release`. That keeps other clients in mid-run, even on a fast machine.
class BlockedServer : public ServerProcess {
 public:
  BlockedServer(const Shell& shell, const std::string& name, std::string_view flags = "")
      : ServerProcess(shell, name,
                      fmt::format("--threads 1 --plugin '{}/libtest_plugin.so' {}", YOKE_LIBRARIES, flags)),
        blocking_client(shell.start("exec test_client hold " + unix_address)),
        folder_(shell.folder) {
    EXPECT_TRUE(wait_for_at_least(1, "running"));
  }

  /// Waits until at least `clients` clients have queued tasks.
  ::testing::AssertionResult wait_for_queued_clients(int clients) const {
    return wait_for_status([clients](const nlohmann::json& now) {
      const nlohmann::json& all = now.at("by_client");
      return std::count_if(all.begin(), all.end(), [](const auto& client) { return client.at("queued") > 0; }) >=
             clients;
    });
  }

  /// Unblocks the core. This also releases every other blocked server of the same shell.
  void release() const { folder_.write("go", ""); }

  ShellJob blocking_client;

 private:
  const ScratchFolder& folder_;
};

}  // namespace yoke::testing
