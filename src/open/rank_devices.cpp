// Divides a machine's cores, memory and GPUs among the MPI ranks that run on it.

#include "open/rank_devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cpu/limits.hpp"
#include "cpu/machine.hpp"
#include "cuda/cuda_device.hpp"
#include "open/open.hpp"
#include "wire/address.hpp"

namespace yoke::opening {
namespace {

/// The spec and options that a plain `cpu` stands for on this rank.
struct RankCpu {
  RankCpu(const CoreMasks& masks, DeviceOptions given) : options(std::move(given)) {
    const std::vector<unsigned>& allowed = masks.lists[masks.own];
    const std::size_t ranks = masks.lists.size();
    cpu::CgroupLimits limits = cpu::read_cgroup_limits();
    if (limits.cores) limits.cores = std::max<std::size_t>(*limits.cores / ranks, 1);

    // A launcher gives any two ranks either the same cores or disjoint ones. Ranks with the same cores divide them.
    const auto sharing_ranks = static_cast<std::size_t>(std::ranges::count(masks.lists, allowed));
    const auto position =
        static_cast<std::size_t>(std::ranges::count(std::span(masks.lists).first(masks.own), allowed));
    const std::size_t first = position * allowed.size() / sharing_ranks;
    const std::size_t count = std::max<std::size_t>((position + 1) * allowed.size() / sharing_ranks - first, 1);
    if (options.threads == 0) options.threads = cpu::core_budget(count, limits);
    if (sharing_ranks == 1 || sharing_ranks > allowed.size() || options.threads > count) return;
    const std::vector<unsigned> by_locality = cpu::pinned_layout(allowed, allowed.size()).pinned_cores;
    spec = fmt::format("cpu:{}", fmt::join(std::span(by_locality).subspan(first, count), ","));
  }

  std::string spec = "cpu";
  DeviceOptions options;
};

/// Returns the spec that a plain `cuda` stands for. A machine's GPUs are assigned to its ranks round-robin.
std::string gpu_spec_for(std::size_t local_rank) {
  const std::vector<unsigned> gpus = cuda::usable_gpus();
  return fmt::format("cuda:{}", gpus.empty() ? 0 : gpus[local_rank % gpus.size()]);
}

}  // namespace

RankDevices open_rank_devices(std::span<const std::string> specs, const DeviceOptions& given,
                              const RankContext& context) {
  const DeviceOptions options = with_divided_memory(given, specs, context.masks.lists.size());
  const RankCpu rank_cpu(context.masks, options);
  RankDevices devices;
  std::vector<std::string> servers;
  for (const std::string& text : specs) {
    const auto [spec, weight] = WeightedSpec(text);
    if (wire::Address::has_scheme(spec)) {
      if (context.opens_servers) servers.push_back(text);
    } else if (spec == "cpu") {
      devices.own.push_back(
          {open(context.pinning == Pinning::to_own_cores ? rank_cpu.spec : "cpu", rank_cpu.options), weight});
    } else if (spec == "cuda") {
      devices.own.push_back({open(gpu_spec_for(context.masks.own), given), weight});
    } else {
      devices.own.push_back({open(spec, spec.starts_with("cpu") ? options : given), weight});
    }
  }
  devices.servers = open_all(servers, given, !devices.own.empty());
  return devices;
}

}  // namespace yoke::opening
