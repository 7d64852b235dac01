// Instantiates the conformance suite for CPU devices: local, pinned, behind a server, and on another MPI rank.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "conformance/every_device.hpp"
#include "conformance/other_rank.hpp"

namespace yoke::testing {
namespace {

Device open_pinned(DeviceOptions options) {
  std::vector<unsigned> cores = cores_of();
  options.threads = std::min(options.threads, static_cast<unsigned>(cores.size()));
  cores.resize(options.threads);
  return open(fmt::format("cpu:{}", fmt::join(cores, ",")), options);
}

auto device_kinds() {
  using Kinds = std::vector<std::string>;
  return ::testing::ValuesIn(wire::launched_by_mpi() ? Kinds{"mpi"} : Kinds{"cpu", "pinned", "unix", "tcp"});
}

}  // namespace

Device EveryDevice::open_device(DeviceOptions options) {
  options.kernels = test_kernels::all();
  if (options.threads == 0) options.threads = 2;
  if (GetParam() == "pinned") return open_pinned(std::move(options));
  if (GetParam() == "mpi") return OtherRank::open_device(options);
  if (GetParam() == "cpu") return open("cpu", options);
  return servers.emplace_back(GetParam(), open("cpu", options)).connect(options);
}

INSTANTIATE_TEST_SUITE_P(Conformance, EveryDevice, device_kinds(), kind_as_name);
INSTANTIATE_TEST_SUITE_P(Conformance, EveryParallelDevice, device_kinds(), kind_as_name);

}  // namespace yoke::testing
