#include "cpu/cpu_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/affinity.hpp"
#include "cpu/cpu_engine.hpp"
#include "cpu/limits.hpp"
#include "cpu/machine.hpp"
#include "local/local_device.hpp"

namespace yoke::cpu {
namespace {

void check_cores(const DeviceOptions& options, std::span<const unsigned> cores, std::span<const unsigned> allowed) {
  for (const unsigned core : cores) {
    if (std::ranges::binary_search(allowed, core)) continue;
    throw InvalidArgument(fmt::format("this process may not run on core {}; it has {}", core, fmt::join(allowed, ",")));
  }
  if (!cores.empty() && options.threads > cores.size()) {
    throw InvalidArgument(fmt::format("{} threads cannot be pinned to {} cores", options.threads, cores.size()));
  }
}

}  // namespace

std::shared_ptr<detail::Backend> open_cpu(std::string name, std::span<const unsigned> cores, DeviceOptions options) {
  const std::vector<unsigned> allowed = detail::allowed_cores();
  local::check_options(options);
  check_cores(options, cores, allowed);

  const CgroupLimits limits = read_cgroup_limits();
  if (options.threads == 0) options.threads = core_budget(cores.empty() ? allowed.size() : cores.size(), limits);
  if (options.memory_bytes == 0) options.memory_bytes = memory_budget(usable_memory_bytes(), limits);
  // This cap is larger than any machine's memory, yet smaller than any size that has saturated on overflow.
  options.memory_bytes = std::min(options.memory_bytes, SIZE_MAX / 4);
  if (options.pinning != Pinning::none && cores.empty() && options.threads <= allowed.size()) cores = allowed;
  // Reading the topology takes milliseconds, so skip it for unpinned workers, which cannot use it.
  const local::CoreLayout layout = cores.empty() ? local::CoreLayout{scheduler::Topology::flat(options.threads)}
                                                 : pinned_layout(cores, options.threads, "", options.pinning);
  return local::open_local(std::move(name), std::make_unique<CpuEngine>(), layout, std::move(options));
}

}  // namespace yoke::cpu
