#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace yoke::cpu {

struct CgroupLimits {
  std::optional<unsigned> cores;  ///< The quota, rounded down so that workers aren't throttled; at least 1.
  std::optional<std::size_t> memory_bytes;
};

/// The tightest limits of this process's cgroup (v1 or v2) and its ancestors. `root` holds `proc` and `sys`.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// The machine's, or less under `ulimit -v` or `-d`.
std::size_t usable_memory_bytes();

// What a device takes unless its options say otherwise.

unsigned core_budget(std::size_t allowed_cores, const CgroupLimits& limits);
std::size_t memory_budget(std::size_t physical_bytes, const CgroupLimits& limits);

}  // namespace yoke::cpu
