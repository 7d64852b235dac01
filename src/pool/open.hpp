#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "yoke/pool.hpp"

namespace yoke::pool {

/// A device spec and its optional weight, parsed from text such as `cpu@2.5`.
struct WeightedSpec {
  explicit WeightedSpec(std::string_view text);

  std::string_view spec;
  std::optional<double> weight;
};

/// Returns `options` with the machine's memory budget divided equally among the CPU devices in `specs`, where each of
/// `processes` opens them all. An explicit `memory_bytes` is left unchanged.
DeviceOptions with_divided_memory(DeviceOptions options, std::span<const std::string> specs, std::size_t processes = 1);

/// Opens the spec's device and appends it to `members`. A server's address without `#N` appends all its devices.
void open_members(const WeightedSpec& spec, const DeviceOptions& options, std::vector<Pool::Member>& members);

}  // namespace yoke::pool
