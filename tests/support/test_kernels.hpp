#pragma once

// Small kernels with which tests observe and control a device.

#include <array>
#include <cstdint>
#include <span>

#include "support/gate.hpp"
#include "yoke/yoke.hpp"

namespace yoke::testing {

inline constexpr std::size_t kib = std::size_t{1} << 10;
inline constexpr std::size_t mib = std::size_t{1} << 20;

namespace test_kernels {

inline constexpr Kernel<> nothing{"test.nothing"};
inline constexpr Kernel<InOut<int>> increment{"test.increment"};
inline constexpr Kernel<int, Out<int>> fill{"test.fill"};
/// Adds the first array to the second. Its plan requires equal lengths.
inline constexpr Kernel<In<int>, InOut<int>> add{"test.add"};
/// Runs `stir_reference`.
inline constexpr Kernel<int, In<int>, InOut<int>> stir{"test.stir"};

/// Returns its arguments as ten doubles.
inline constexpr Kernel<std::int8_t, double, std::array<double, 8>, Result<double>> echo{"test.echo"};
/// Returns the elements at the table's indices, which its plan checks.
inline constexpr Kernel<Table<std::uint32_t>, In<int>, Result<int>> gather{"test.gather"};
inline constexpr Kernel<In<int>, Result<int>> keep_positive{"test.keep_positive"};
/// Returns a result of the given size without writing to it.
inline constexpr Kernel<std::size_t, Result<int>> leave_result{"test.leave_result"};
/// Returns the array's address modulo 64.
inline constexpr Kernel<In<int>, Result<std::size_t>> misalignment{"test.misalignment"};
/// Returns the next value of a global counter. It reveals the order in which tasks ran, without adding a dependency.
inline constexpr Kernel<Result<std::uint64_t>> ticket{"test.ticket"};
/// Plans the given amount of work for any number of threads, and returns the size of its team.
inline constexpr Kernel<double, Result<unsigned>> team_size{"test.team_size"};
/// Uses the given bytes of scratch memory, and returns the total in use by all running tasks of this kernel.
inline constexpr Kernel<std::size_t, Result<std::size_t>> use_scratch{"test.use_scratch"};

/// Throws `std::runtime_error("on purpose")`.
inline constexpr Kernel<> fail{"test.fail"};
inline constexpr Kernel<In<int>, Out<int>> fail_on{"test.fail_on"};
inline constexpr Kernel<ErrorCode> fail_with{"test.fail_with"};

/// Runs until the gate opens.
inline constexpr Kernel<GateId> hold{"test.hold"};
inline constexpr Kernel<GateId, std::size_t> hold_scratch{"test.hold_scratch"};
inline constexpr Kernel<GateId, In<int>, Result<int>> hold_then_read{"test.hold_then_read"};
inline constexpr Kernel<GateId, int, Out<int>> hold_then_fill{"test.hold_then_fill"};
/// Arrives at the gate, and runs until it is cancelled.
inline constexpr Kernel<GateId> await_cancellation{"test.await_cancellation"};

/// Mixes `salt` and a hash of `source` into each element of `target`, so that the order of calls affects the result.
/// The two arrays may overlap.
void stir_reference(int salt, std::span<const int> source, std::span<int> target);

/// Returns a registry with the CPU implementations of the kernels above.
Registry all();

}  // namespace test_kernels

/// Submits a task that holds all of the device's cores until `gate` opens. Returns once that task is running.
Event occupy(const Device& device, const Gate& gate);

}  // namespace yoke::testing
