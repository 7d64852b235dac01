#pragma once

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
/// Adds the first array to the second, which its plan requires to be as long.
inline constexpr Kernel<In<int>, InOut<int>> add{"test.add"};
/// Runs `stir_reference`.
inline constexpr Kernel<int, In<int>, InOut<int>> stir{"test.stir"};

/// Returns its values, the array's elements one by one.
inline constexpr Kernel<std::int8_t, double, std::array<double, 8>, Result<double>> echo{"test.echo"};
/// Returns the elements at the table's indices, which its plan checks.
inline constexpr Kernel<Table<std::uint32_t>, In<int>, Result<int>> gather{"test.gather"};
inline constexpr Kernel<In<int>, Result<int>> keep_positive{"test.keep_positive"};
/// Returns a result of the given size as it found it.
inline constexpr Kernel<std::size_t, Result<int>> leave_result{"test.leave_result"};
/// Returns the array's address modulo 64.
inline constexpr Kernel<In<int>, Result<std::size_t>> misalignment{"test.misalignment"};
/// Returns a larger number each time that it runs, so it shows an order without making one.
inline constexpr Kernel<Result<std::uint64_t>> ticket{"test.ticket"};
/// Plans the given work on any number of threads, and returns how many it got.
inline constexpr Kernel<double, Result<unsigned>> team_size{"test.team_size"};
/// Uses the given bytes of scratch, and returns the bytes that all running tasks of this kernel held then.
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

/// Folds `salt` and all of `source` into each element of `target`, so that no two calls commute. They may overlap.
void stir_reference(int salt, std::span<const int> source, std::span<int> target);

Registry all();

}  // namespace test_kernels

/// Takes all of the device's cores until `gate` opens. Returns once it has them.
Event occupy(const Device& device, const Gate& gate);

}  // namespace yoke::testing
