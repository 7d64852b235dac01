// Runs the conformance suite on a GPU, both directly and through a server.

#include "conformance/every_device.hpp"
#include "cuda/gpu_test.hpp"

namespace yoke::testing {

Device EveryDevice::open_device(DeviceOptions options) {
  if (!has_gpu()) {
    // The fixture's constructor needs some device. GoogleTest does not run a test that was skipped in its constructor.
    [] { GTEST_SKIP() << no_gpu; }();
    return open("cpu", {.threads = 1});
  }
  if (GetParam() == "cuda") return open_gpu(std::move(options));
  return servers.emplace_back("unix", open_gpu(options)).connect(options);
}

INSTANTIATE_TEST_SUITE_P(Conformance, EveryDevice, ::testing::Values("cuda", "served_cuda"), kind_as_name);
INSTANTIATE_TEST_SUITE_P(Conformance, EveryParallelDevice, ::testing::Values("cuda", "served_cuda"), kind_as_name);

}  // namespace yoke::testing
