#pragma once

#include <functional>
#include <numeric>
#include <vector>

#include "cuda/gpu_kernels.hpp"
#include "support/gpu.hpp"
#include "support/matchers.hpp"
#include "support/patience.hpp"
#include "support/test_kernels.hpp"
#include "yoke/cuda.hpp"

namespace yoke::testing {

/// Opens a GPU with the test kernels. It has two streams unless the options say otherwise.
inline Device open_gpu(DeviceOptions options = {}, std::string_view spec = "cuda:0") {
  options.kernels = test_kernels::all_for_gpu();
  if (options.threads == 0) options.threads = 2;
  return open(spec, options);
}

using GpuBody = std::function<void(cuda::Context& context, std::span<int> result)>;

/// A kernel whose `cuda` function the test supplies.
inline constexpr Kernel<Result<int>> custom_kernel{"test.own"};

/// Opens a GPU on which `custom_kernel` has this plan and runs `body`.
inline Device open_gpu_for(const Plan& plan, const GpuBody& body, DeviceOptions options = {.threads = 1}) {
  options.kernels.add(custom_kernel,
                      {.plan = [plan] { return plan; },
                       .cuda = [body](auto& context, auto result) { body(context, result.elements()); }});
  return open("cuda:0", options);
}

/// Runs `body` as one task, on a device of its own.
inline std::vector<int> run_on_gpu(const Plan& plan, const GpuBody& body) {
  return open_gpu_for(plan, body).submit(custom_kernel).get();
}

/// Returns 1, 2, 3 and so on.
inline std::vector<int> counting(std::size_t size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

/// Skips the test if there is no GPU.
class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << no_gpu;
  }
};

/// The parameter is a function that sets up the machine. The emulation uses it to run these tests with streams that
/// execute early, late or in a mixed way.
class GpuCopies : public GpuTest, public ::testing::WithParamInterface<std::function<void()>> {
 protected:
  GpuCopies() { GetParam()(); }
};

}  // namespace yoke::testing
