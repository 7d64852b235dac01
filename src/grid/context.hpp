#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "grid/collapse_tuner.hpp"
#include "wire/mpi.hpp"
#include "yoke/grid/machine.hpp"

namespace yoke::grid::detail {

/// The state behind a `Machine`: this rank's devices and its connection to the other ranks. Machines that differ only
/// in their weights share one context.
///
/// The devices of all ranks are numbered consecutively, rank by rank. Throughout the grid, such a number is a *part*.
struct GridContext {
  /// The limit for one rank. It lets an MPI tag encode both the sending and the receiving device.
  static constexpr std::size_t max_devices = 128;

  bool is_local(std::size_t part) const { return rank_of[part] == rank; }
  std::size_t first_part() const { return first_parts[rank]; }
  const Device& device_of(std::size_t part) const { return devices[part - first_part()]; }
  unsigned ranks() const { return static_cast<unsigned>(first_parts.size() - 1); }

  /// Returns the MPI tag of messages between two parts.
  unsigned tag(std::size_t from, std::size_t to) const;
  /// Numbers the parts, given the number of devices on each rank.
  void number_parts(std::span<const std::size_t> counts);

  /// Submits a task. If this rank has no other device to keep busy and this one is idle, the calling thread runs the
  /// task itself, which saves waking a worker.
  Event submit(const Device& device, yoke::detail::Call call) const;

  /// Returns a device of this kind in this process, for `Loop::only_on`. It opens a CPU device if the machine has none,
  /// and throws `InvalidArgument` if a GPU is needed and missing.
  const Device& device_of_kind(DeviceKind kind);

  std::unique_ptr<wire::MpiWorld> world;  ///< Null if the machine does not use MPI.
  unsigned rank = 0;
  std::vector<Device> devices;
  std::vector<unsigned> rank_of;         ///< The rank of each part.
  std::vector<std::size_t> first_parts;  ///< The first part of each rank, followed by the total number of parts.
  std::optional<Device> fallback_cpu;
  CollapseTuners collapse_tuners;
  bool checks_every_loop = false;
};

bool is_in_process(const Device& device);
DeviceKind kind_of(const Device& device);

}  // namespace yoke::grid::detail
