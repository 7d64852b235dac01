#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jobs/encoding.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align {

/// The devices, options and derived settings that all jobs of one `Aligner` share.
struct Setup {
  Setup(Pool chosen_devices, Options chosen_options);

  /// Returns the strands of each query that a job must align.
  std::span<const Strand> strands() const;
  std::optional<Significance> significance(std::int32_t score, std::size_t query_length,
                                           std::size_t database_residues) const;
  /// Returns how many bytes a task with many sequences should carry, so that several tasks fit on a device at once.
  std::size_t batch_bytes() const;

  Pool devices;
  std::size_t threads = 0;              ///< The total over all devices.
  std::size_t memory_bytes = SIZE_MAX;  ///< The memory of the smallest device, because any device may get any task.
  /// How many times larger a task should be than for one CPU core. A GPU needs large tasks, and any device may get any
  /// task, so one GPU in the pool enlarges all of them.
  std::size_t task_scale = 1;
  /// The number of pairs that a task needs to fill a device's SIMD lanes.
  std::size_t lanes;  // NOLINT(modernize-use-default-member-init)
  Options options;
  Encoding encoding;
  std::optional<KarlinAltschul> statistics;
  /// The first argument of the kernels, for each device of the pool.
  std::shared_ptr<const std::vector<HostData<kernels::Model>>> models;
};

}  // namespace yoke::align
