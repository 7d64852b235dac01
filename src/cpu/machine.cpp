#include "cpu/machine.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <optional>

#include "yoke/error.hpp"

namespace yoke::cpu {
namespace {

using Machine = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Machine load_machine(const std::string& synthetic) {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw IoError("hwloc cannot start");
  Machine machine(handle, hwloc_topology_destroy);
  // By default, discovery binds the thread to each core in turn, even to those outside the affinity mask.
  hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if ((!synthetic.empty() && hwloc_topology_set_synthetic(handle, synthetic.c_str()) != 0) ||
      hwloc_topology_load(handle) != 0) {
    throw IoError("hwloc cannot read the machine's topology");
  }
  return machine;
}

/// Returns the subtree of `object` that contains any of `cores`. Appends the OS's number of each leaf to `found`.
std::optional<scheduler::Topology> restrict_to(const hwloc_obj& object, std::span<const unsigned> cores,
                                               std::vector<unsigned>& found) {
  scheduler::Topology topology;
  if (object.type == HWLOC_OBJ_PU) {
    if (std::ranges::find(cores, object.os_index) == cores.end()) return std::nullopt;
    found.push_back(object.os_index);
    return topology;
  }
  for (const hwloc_obj* child : std::span(object.children, object.arity)) {
    if (auto subtree = restrict_to(*child, cores, found)) topology.children.push_back(std::move(*subtree));
  }
  if (topology.children.empty()) return std::nullopt;
  return topology;
}

local::CoreLayout layout_of(const Machine& machine, std::span<const unsigned> cores) {
  local::CoreLayout layout;
  auto topology = restrict_to(*hwloc_get_root_obj(machine.get()), cores, layout.pinned_cores);
  if (layout.pinned_cores.size() != cores.size()) {
    throw InvalidArgument(
        fmt::format("hwloc finds only {} of the {} cores named", layout.pinned_cores.size(), cores.size()));
  }
  layout.topology = std::move(*topology);
  return layout;
}

}  // namespace

local::CoreLayout pinned_layout(std::span<const unsigned> cores, unsigned count, const std::string& synthetic,
                                Pinning pinning) {
  const Machine machine = load_machine(synthetic);
  const local::CoreLayout all = layout_of(machine, cores);
  scheduler::Placement placement(all.topology, pinning);
  std::vector<unsigned> chosen(count);
  for (unsigned& core : chosen) core = all.pinned_cores[placement.take(1)];
  return layout_of(machine, chosen);
}

std::string processor_model() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  utsname system{};  // Arm has no such line
  uname(&system);
  return system.machine;
}

}  // namespace yoke::cpu
