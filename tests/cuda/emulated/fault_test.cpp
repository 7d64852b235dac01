// Fault injection: for each operation, makes each of its CUDA runtime calls fail in turn.

#include <set>

#include "cuda/emulated/machine_checks.hpp"

namespace yoke::testing {
namespace {

/// Returns an input that is long enough to use both halves of the staging area.
const std::vector<int>& long_input() {
  static const std::vector<int> numbers = counting(mib / sizeof(int) + 2);
  return numbers;
}

/// An operation on a device, and the CUDA calls that it is expected to make.
struct Operation {
  std::string name;
  /// Returns any buffer that it creates. Freeing that in the background would trigger the fault meant for a later call.
  Buffer<int> (*run)(const Device& device, const Buffer<int>& resident);
  /// Leaves out cudaEventRecord and cudaEventSynchronize, which every operation uses to wait.
  std::set<std::string> calls;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
void PrintTo(const Operation& operation, std::ostream* output) { *output << operation.name; }

std::vector<Operation> operations() {
  using Resident = const Buffer<int>&;
  return {
      {"allocate",
       [](const Device& device, Resident) { return device.allocate<int>(3); },
       {"cudaMallocFromPoolAsync", "cudaMemsetAsync"}},
      {"upload",
       [](const Device& device, Resident) { return device.upload(long_input()); },
       {"cudaMallocFromPoolAsync", "cudaMemcpyAsync"}},
      {"write",
       [](const Device& device, Resident resident) {
         device.write(std::vector(long_input()), resident).wait();
         return resident;
       },
       {"cudaSetDevice", "cudaMemcpyAsync"}},
      {"download",
       [](const Device& device, Resident resident) {
         EXPECT_TRUE(device.download(resident).get() == long_input());
         return resident;
       },
       {"cudaSetDevice", "cudaMemcpyAsync"}},
      {"move",
       [](const Device& device, Resident resident) {
         device.copy(resident.slice(0, 2), resident.slice(1, 2)).wait();
         return resident;
       },
       {"cudaSetDevice", "cudaMemcpyAsync"}},
      {"kernel",
       [](const Device& device, Resident resident) {
         EXPECT_THAT(device.submit(test_kernels::gather, std::vector{2U, 0U}, counting(3)).get(), ElementsAre(3, 1));
         return resident;
       },
       {"cudaSetDevice", "cudaMallocFromPoolAsync", "cudaMemcpyAsync", "cudaMemsetAsync", "cudaLaunchKernel",
        "cudaEventElapsedTime", "cudaFreeAsync"}},
  };
}

class EachCallFailing : public ::testing::TestWithParam<Operation> {
 protected:
  /// Calls `check_result(device, call, error)` after each fault. `error` is null if the operation succeeded anyway.
  static void sweep(bool fatal,
                    const std::function<void(const Device&, const std::string&, const Error*)>& check_result) {
    std::set<std::string> failed_calls;
    for (const emulation::Pace pace : {emulation::Pace::late, emulation::Pace::early}) {
      for (std::size_t passing = 0;; ++passing) {
        emulation::reset({.pace = pace});
        const Device device = open_gpu({.threads = 1}, "cuda:1");  // not any thread's default GPU
        const Buffer<int> resident = device.upload(long_input());
        emulation::plant({.calls_to_pass = passing, .fatal = fatal});
        Buffer<int> made;
        std::optional<Error> error;
        try {
          made = GetParam().run(device, resident);
        } catch (const Error& thrown) {
          error = thrown;
        }
        const std::string call = emulation::census().struck_call;
        if (call.empty()) {
          emulation::reset();
          EXPECT_FALSE(error);
          break;
        }
        SCOPED_TRACE(call + ", after " + std::to_string(passing) + " calls");
        check_result(device, call, error ? &*error : nullptr);
        EXPECT_EQ(emulation::census().cards_used, 0b10);
        failed_calls.insert(call);
      }
    }
    std::set<std::string> expected = GetParam().calls;
    expected.insert({"cudaEventRecord", "cudaEventSynchronize"});
    EXPECT_EQ(failed_calls, expected);
  }
};

/// A task's memory is freed after its result has been read, so the task succeeds even if freeing fails. The device is
/// lost then, because the budget no longer matches what is allocated on the GPU.
void expect_late_loss(const Device& device, const Error* error) {
  EXPECT_EQ(error, nullptr);
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), throws<DeviceLost>("cudaFreeAsync failed"));
}

TEST_P(EachCallFailing, HarmlesslyFailsTheOperationAndNothingElse) {
  sweep(false, [](const Device& device, const std::string& call, const Error* error) {
    if (call == "cudaFreeAsync") return expect_late_loss(device, error);
    ASSERT_NE(error, nullptr);
    EXPECT_EQ(error->code(), ErrorCode::task_failed);
    EXPECT_THAT(error->what(), HasSubstr(call + " failed: unspecified launch failure"));

    EXPECT_FALSE(device.lost());
    constexpr auto only_the_resident = [] { return emulation::census().device_bytes == long_input().size() * 4; };
    EXPECT_TRUE(eventually(only_the_resident));
    EXPECT_TRUE(device.download(device.upload(long_input())).get() == long_input());
  });
}

TEST_P(EachCallFailing, FatallyLosesTheDevice) {
  sweep(true, [](const Device& device, const std::string& call, const Error* error) {
    EXPECT_TRUE(device.lost());
    if (call == "cudaFreeAsync") return expect_late_loss(device, error);
    ASSERT_NE(error, nullptr);
    EXPECT_EQ(error->code(), ErrorCode::device_lost);
    EXPECT_THAT(error->what(), AllOf(HasSubstr("cuda:1 is lost"), HasSubstr("unspecified launch failure")));
  });
}

INSTANTIATE_TEST_SUITE_P(Faults, EachCallFailing, ::testing::ValuesIn(operations()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace yoke::testing
