// Opens the devices of a pool. It connects to all servers at once, and does not wait long for one that the pool can do
// without.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cpu/limits.hpp"
#include "open/open.hpp"
#include "wire/address.hpp"

namespace yoke {
namespace opening {
namespace {

using namespace std::chrono_literals;
using pool::KnownServer;

KnownServer server_named(const WeightedSpec& spec, const DeviceOptions& options) {
  const std::string name(spec.spec);
  check_server_spec(name);
  if (const double weight = spec.weight.value_or(1); !std::isfinite(weight) || weight <= 0)
    throw InvalidArgument(fmt::format("{} has the weight {}; it must be positive and finite", name, weight));
  return {name, spec.weight, [name, options] { return open_server(name, options, false); }};
}

/// Connects to the servers, and returns the reason for each that is left out.
std::vector<std::string> connect_to_all(std::span<KnownServer> servers, const DeviceOptions& options,
                                        bool has_devices) {
  const bool is_alone = servers.size() == 1 && !has_devices;
  for (KnownServer& server : is_alone ? std::span<KnownServer>() : servers) server.start_attempt();
  const detail::Clock::time_point deadline = detail::Clock::now() + 1s;
  std::vector<std::string> reasons(servers.size());
  const auto collect = [&](detail::Clock::time_point until) {
    for (std::size_t index = 0; index < servers.size(); ++index) {
      KnownServer& server = servers[index];
      if (!server.attempt.valid()) continue;
      reasons[index] = server.name + " does not answer";
      if (server.attempt.wait_until(until) != std::future_status::ready) continue;
      try {
        server.collect_attempt();
        has_devices = true;
      } catch (const IoError& error) {
        reasons[index] = error.what();
      }
    }
  };
  collect(deadline);
  const auto is_pending = [](const KnownServer& server) { return server.attempt.valid(); };
  const auto slow = std::ranges::find_if(servers, is_pending);
  while (!has_devices && std::ranges::any_of(servers, is_pending)) collect(detail::Clock::now() + 10ms);
  if (!has_devices && !servers.empty()) {
    // No server is to be had. Wait for a silent one, or else throw the first one's error.
    KnownServer& server = slow == servers.end() ? servers.front() : *slow;
    server.devices = open_server(server.name, options, true);
  }
  return reasons;
}

}  // namespace

DeviceOptions with_divided_memory(DeviceOptions options, std::span<const std::string> specs, std::size_t processes) {
  const std::size_t devices =
      processes * std::ranges::count_if(specs, [](const std::string& spec) { return spec.starts_with("cpu"); });
  if (options.memory_bytes == 0 && devices > 1) {
    options.memory_bytes = cpu::memory_budget(cpu::usable_memory_bytes(), cpu::read_cgroup_limits()) / devices;
  }
  return options;
}

detail::PoolContents open_all(std::span<const std::string> specs, const DeviceOptions& options,
                              bool has_other_devices) {
  detail::PoolContents contents{.on_note = options.on_note};
  const DeviceOptions for_cpus = with_divided_memory(options, specs);
  std::vector<Pool::Member> local;
  for (const std::string& text : specs) {
    const WeightedSpec spec(text);
    if (wire::Address::has_scheme(text)) {
      contents.servers.push_back(server_named(spec, options));
    } else {
      local.push_back({open(spec.spec, text.starts_with("cpu") ? for_cpus : options), spec.weight});
    }
  }
  const std::vector<std::string> reasons =
      connect_to_all(contents.servers, options, has_other_devices || !local.empty());

  auto next_local = local.begin();
  for (std::size_t next_server = 0; const std::string& text : specs) {
    if (!wire::Address::has_scheme(text)) {
      contents.members.push_back(*next_local++);
      continue;
    }
    const KnownServer& server = contents.servers[next_server];
    if (server.devices.empty()) detail::note(options.on_note, "going on without a server, as " + reasons[next_server]);
    for (const Device& device : server.devices) contents.members.push_back({device, server.weight});
    ++next_server;
  }
  return contents;
}

}  // namespace opening

Pool open_pool(std::span<const std::string> specs, const DeviceOptions& options) {
  detail::PoolContents contents = opening::open_all(specs, options);
  return Pool(contents);
}

}  // namespace yoke
