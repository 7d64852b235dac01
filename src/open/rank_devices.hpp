#pragma once

#include <span>
#include <string>
#include <vector>

#include "pool/contents.hpp"
#include "wire/mpi.hpp"

namespace yoke::opening {

/// The allowed cores of each rank on this machine.
using CoreMasks = wire::MpiWorld::Gathered<unsigned>;

/// Whether a rank's `cpu` device is pinned. A calling thread can run a task in place of a worker only if it is not.
enum class Pinning { none, to_own_cores };

/// Describes the rank that opens the devices.
struct RankContext {
  const CoreMasks& masks;
  bool opens_servers;
  Pinning pinning;
};

/// The devices that a rank has opened: those in its own process, and those on servers.
struct RankDevices {
  std::vector<Pool::Member> own;
  detail::PoolContents servers;
};

/// Opens `specs` for one of several ranks. A plain `cpu` or `cuda` means this rank's part of the machine.
RankDevices open_rank_devices(std::span<const std::string> specs, const DeviceOptions& given,
                              const RankContext& context);

}  // namespace yoke::opening
