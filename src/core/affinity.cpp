#include "core/affinity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::detail {
namespace {

// One cpu_set_t covers only 1,024 cores, and Linux supports up to 8,192.
using CoreMask = std::array<cpu_set_t, 8>;

std::vector<unsigned> cores_in_mask_of(pid_t thread) {
  CoreMask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) {
    throw IoError("cannot read the affinity mask: " + std::generic_category().message(errno));
  }
  std::vector<unsigned> cores;
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  for (unsigned core = 0; cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

}  // namespace

std::vector<unsigned> allowed_cores() { return cores_in_mask_of(getpid()); }

int count_allowed_cores() noexcept {
  CoreMask mask{};
  return sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0 ? CPU_COUNT_S(sizeof mask, mask.data()) : 1;
}

std::vector<unsigned> cores_of_this_thread() { return cores_in_mask_of(0); }

void confine_thread(pthread_t thread, std::span<const unsigned> cores) {
  CoreMask mask{};
  for (const unsigned core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  if (const int error = pthread_setaffinity_np(thread, sizeof mask, mask.data())) {
    throw InvalidArgument(fmt::format("cannot run a worker on cores {}: {}", fmt::join(cores, ","),
                                      std::generic_category().message(error)));
  }
}

}  // namespace yoke::detail
