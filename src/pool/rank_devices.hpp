#pragma once

#include <span>
#include <string>
#include <vector>

#include "wire/mpi.hpp"
#include "yoke/pool.hpp"

namespace yoke::pool {

/// The affinity masks of one machine's ranks.
using CoreMasks = wire::MpiWorld::Gathered<unsigned>;

/// Only on an unpinned device can a caller work in place of a worker.
enum class Pinning { none, to_own_cores };

struct RankContext {
  const CoreMasks& masks;
  bool opens_servers;
  Pinning pinning;
};

struct RankDevices {
  std::vector<Pool::Member> own;
  std::vector<Pool::Member> servers;
};

/// Opens the specs for one of several ranks: a plain `cpu` or `cuda` means this rank's part of the machine.
RankDevices open_rank_devices(std::span<const std::string> specs, const DeviceOptions& given, const RankContext& context);

}  // namespace yoke::pool
