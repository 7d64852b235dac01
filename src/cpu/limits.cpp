#include "cpu/limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::cpu {
namespace {

namespace fs = std::filesystem;

/// Returns the number at position `index` in the file, or nothing for "max" and -1, which mean no limit.
std::optional<std::uint64_t> read_limit(const fs::path& file, int index = 0) {
  std::ifstream input(file);
  std::int64_t value = 0;
  for (int i = 0; i <= index; ++i) input >> value;
  return input && value > 0 ? std::optional<std::uint64_t>(value) : std::nullopt;
}

template <class T>
void tighten(std::optional<T>& limit, std::optional<std::uint64_t> value) {
  if (value && (!limit || *value < *limit)) limit = static_cast<T>(*value);
}

std::optional<std::uint64_t> whole_cores(std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
  if (!quota || !period) return std::nullopt;
  return std::clamp<std::uint64_t>(*quota / *period, 1, UINT32_MAX);
}

void read_group(const fs::path& group, CgroupLimits& limits) {
  tighten(limits.cores, whole_cores(read_limit(group / "cpu.max"), read_limit(group / "cpu.max", 1)));
  tighten(limits.cores, whole_cores(read_limit(group / "cpu.cfs_quota_us"), read_limit(group / "cpu.cfs_period_us")));
  tighten(limits.memory_bytes, read_limit(group / "memory.max"));
  tighten(limits.memory_bytes, read_limit(group / "memory.limit_in_bytes"));
}

void read_group_and_ancestors(fs::path mount, const fs::path& group, CgroupLimits& limits) {
  read_group(mount, limits);
  for (const fs::path& step : group.relative_path()) read_group(mount /= step, limits);
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  // Each line is "id:controllers:path". In version 2 the controllers field is empty, and the mount is sys/fs/cgroup.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    const auto controls = [&](const char* resource) { return controllers.find(resource) != std::string::npos; };
    if (!controllers.empty() && !controls("cpu") && !controls("memory")) continue;
    read_group_and_ancestors(root / "sys/fs/cgroup" / controllers, path, limits);
    // Some kernels list "cpuacct,cpu" although the mount is named "cpu,cpuacct". The link "cpu" leads to it.
    if (controllers.ends_with(",cpu")) read_group_and_ancestors(root / "sys/fs/cgroup/cpu", path, limits);
  }
  return limits;
}

std::size_t usable_memory_bytes() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

unsigned core_budget(std::size_t allowed_cores, const CgroupLimits& limits) {
  const auto usable = static_cast<unsigned>(std::min<std::size_t>(allowed_cores, limits.cores.value_or(UINT32_MAX)));
  const char* text = secure_getenv("YOKE_THREADS");
  if (!text || *text == '\0') return usable;
  const unsigned wanted = parse_number<unsigned>(text).value_or(0);
  if (wanted == 0)
    throw InvalidArgument(fmt::format("YOKE_THREADS is '{}'; it must be a number of cores, such as 4", text));
  return std::min(usable, wanted);
}

std::size_t memory_budget(std::size_t physical_bytes, const CgroupLimits& limits) {
  return std::min(physical_bytes, limits.memory_bytes.value_or(SIZE_MAX)) / 4 * 3;
}

}  // namespace yoke::cpu
