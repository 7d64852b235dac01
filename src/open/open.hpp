#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pool/contents.hpp"

namespace yoke::opening {

/// A device spec and its optional weight, parsed from text such as `cpu@2.5`.
struct WeightedSpec {
  explicit WeightedSpec(std::string_view text);

  std::string_view spec;
  std::optional<double> weight;
};

/// Returns the words of a list of specs that blanks separate.
std::vector<std::string> split_specs(const std::string& list);

/// Opens all devices of a server, or the one that a suffix such as `#1` names. It does not wait for a silent server
/// unless `waits` is set.
std::vector<Device> open_server(const std::string& spec, const DeviceOptions& options, bool waits);
/// Throws `InvalidArgument` if a server's spec is malformed.
void check_server_spec(std::string_view spec);

/// Returns `options` with the machine's memory budget divided equally among the CPU devices in `specs`, where each of
/// `processes` opens them all. An explicit `memory_bytes` is left unchanged.
DeviceOptions with_divided_memory(DeviceOptions options, std::span<const std::string> specs, std::size_t processes = 1);

/// Opens the specs of a pool. A server that cannot be reached is left out with a note, unless that would leave the pool
/// empty. `has_other_devices` says that it would not.
detail::PoolContents open_all(std::span<const std::string> specs, const DeviceOptions& options,
                              bool has_other_devices = false);

}  // namespace yoke::opening
