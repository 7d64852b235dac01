#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "yoke/pool.hpp"

namespace yoke::pool {

/// `SPEC@2.5`, taken apart.
struct WeightedSpec {
  explicit WeightedSpec(std::string_view text);

  std::string_view spec;
  std::optional<double> weight;
};

/// Unless they give a size, has the CPU devices among `specs`, in so many processes, divide the machine's memory.
DeviceOptions with_divided_memory(DeviceOptions options, std::span<const std::string> specs, std::size_t processes = 1);

/// Appends the spec's device; or for a server with no device named, all of its.
void open_members(const WeightedSpec& spec, const DeviceOptions& options, std::vector<Pool::Member>& members);

}  // namespace yoke::pool
