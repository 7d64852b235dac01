#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "grid/collapse_tuner.hpp"
#include "wire/mpi.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::grid::detail {

/// What the machines over one set of devices share. A *part* numbers the devices of all ranks, rank by rank.
struct GridContext {
  /// So that a message's tag can name both its devices.
  static constexpr std::size_t max_devices = 128;

  bool is_local(std::size_t part) const { return rank_of[part] == rank; }
  std::size_t first_part() const { return first_parts[rank]; }
  const Device& device_of(std::size_t part) const { return devices[part - first_part()]; }
  unsigned ranks() const { return static_cast<unsigned>(first_parts.size() - 1); }

  unsigned tag(std::size_t from, std::size_t to) const;
  /// Numbers the parts, given each rank's count of devices.
  void number_parts(std::span<const std::size_t> counts);

  /// With no other device to keep busy, the calling thread works in place of a worker if it can.
  Event submit(const Device& device, yoke::detail::Call call) const;

  /// A device of this process and this kind, for loops that run only there.
  const Device& device_of_kind(DeviceKind kind);

  std::unique_ptr<wire::MpiWorld> world;  ///< Null for a process on its own.
  unsigned rank = 0;
  std::vector<Device> devices;
  std::vector<unsigned> rank_of;         ///< By part.
  std::vector<std::size_t> first_parts;  ///< By rank, and then the end.
  std::optional<Device> fallback_cpu;
  CollapseTuners collapse_tuners;
  bool checks_every_loop = false;
};

bool is_in_process(const Device& device);
DeviceKind kind_of(const Device& device);

}  // namespace yoke::grid::detail
