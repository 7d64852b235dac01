#include "pool/rank_devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cpu/limits.hpp"
#include "cpu/machine.hpp"
#include "cuda/cuda_device.hpp"
#include "pool/open.hpp"
#include "wire/address.hpp"

namespace yoke::pool {
namespace {

/// What a plain `cpu` means for one of a machine's ranks.
struct MachinePart {
  MachinePart(const CoreMasks& masks, DeviceOptions given) : options(std::move(given)) {
    const std::vector<unsigned>& allowed = masks.lists[masks.own];
    const std::size_t ranks = masks.lists.size();
    cpu::CgroupLimits limits = cpu::read_cgroup_limits();
    if (limits.cores) limits.cores = std::max<std::size_t>(*limits.cores / ranks, 1);

    // A launcher that binds gives ranks the same cores or none in common.
    const auto rivals = static_cast<std::size_t>(std::ranges::count(masks.lists, allowed));
    const auto place = static_cast<std::size_t>(std::ranges::count(std::span(masks.lists).first(masks.own), allowed));
    const std::size_t first = place * allowed.size() / rivals;
    const std::size_t count = std::max<std::size_t>((place + 1) * allowed.size() / rivals - first, 1);
    if (options.threads == 0) options.threads = cpu::core_budget(count, limits);
    if (rivals == 1 || rivals > allowed.size() || options.threads > count) return;
    const std::vector<unsigned> neighbourly = cpu::pinned_layout(allowed, allowed.size()).pinned_cores;
    spec = fmt::format("cpu:{}", fmt::join(std::span(neighbourly).subspan(first, count), ","));
  }

  std::string spec = "cpu";
  DeviceOptions options;
};

/// What a plain `cuda` means: a machine's ranks take its GPUs in turn.
std::string card_for(std::size_t place) {
  const std::vector<unsigned> cards = cuda::usable_cards();
  return fmt::format("cuda:{}", cards.empty() ? 0 : cards[place % cards.size()]);
}

}  // namespace

RankDevices open_rank_devices(std::span<const std::string> specs, const DeviceOptions& given, const RankPlace& place) {
  const DeviceOptions options = dividing_memory(given, specs, place.masks.lists.size());
  const MachinePart part(place.masks, options);
  RankDevices devices;
  for (const std::string& text : specs) {
    WeightedSpec spec(text);
    if (wire::Address::is_meant_by(spec.spec)) {
      if (place.opens_servers) open_members(spec, options, devices.servers);
    } else if (spec.spec == "cpu") {
      if (place.pinning == Pinning::to_own_cores) spec.spec = part.spec;
      open_members(spec, part.options, devices.own);
    } else if (spec.spec == "cuda") {
      const std::string card = card_for(place.masks.own);
      spec.spec = card;
      open_members(spec, given, devices.own);
    } else {
      open_members(spec, spec.spec.starts_with("cpu") ? options : given, devices.own);
    }
  }
  return devices;
}

}  // namespace yoke::pool
