#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "jobs/encoding.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align {

/// What all jobs of one `Aligner` share.
struct Setup {
  Setup(Pool chosen_devices, Options chosen_options);

  /// The kernels' first argument.
  std::vector<kernels::Model> model() const;
  /// The strands to try.
  std::span<const Strand> strands() const;
  std::optional<Significance> significance(std::int32_t score, std::size_t query_length,
                                           std::size_t database_residues) const;
  /// How much a task that batches many sequences should carry, so that several fit the device at once.
  std::size_t batch_bytes() const;

  Pool devices;
  std::size_t threads = 0;              ///< Of all devices.
  std::size_t memory_bytes = SIZE_MAX;  ///< Of the smallest, since any may get any task.
  Options options;
  Encoding encoding;
  std::optional<KarlinAltschul> statistics;
};

}  // namespace yoke::align
