#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace yoke::cpu {

/// The limits that Linux control groups set on this process. An empty value means no limit.
struct CgroupLimits {
  std::optional<unsigned> cores;  ///< The CPU quota, at least 1. Rounded down, so that workers aren't throttled.
  std::optional<std::size_t> memory_bytes;
};

/// Returns the tightest limits of this process's cgroup (v1 or v2) and its ancestors. `root` is the folder that
/// contains `proc` and `sys`.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// Returns the machine's physical memory, or the limit of `ulimit -v` or `ulimit -d` if that is lower.
std::size_t usable_memory_bytes();

// The default threads and memory of a CPU device: all usable cores up to `YOKE_THREADS`, and three quarters of the
// usable memory.

unsigned core_budget(std::size_t allowed_cores, const CgroupLimits& limits);
std::size_t memory_budget(std::size_t physical_bytes, const CgroupLimits& limits);

}  // namespace yoke::cpu
