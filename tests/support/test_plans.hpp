#pragma once

// The plans of the test kernels, which are the same on every kind of device.

#include <fmt/format.h>

#include "support/test_kernels.hpp"

namespace yoke::testing::test_kernels {

inline Plan plan_add(Extent x, Extent y) {
  if (x.size == y.size) return {};
  throw InvalidArgument(fmt::format("x has {} elements and y has {}; they must be equally long", x.size, y.size));
}

inline Plan plan_gather(std::span<const std::uint32_t> indices, Extent source) {
  for (const std::uint32_t index : indices) {
    if (index >= source.size) throw InvalidArgument(fmt::format("index {} is not below {}", index, source.size));
  }
  return {.result_size = indices.size()};
}

inline constexpr auto plan_one_result = [](auto... /*arguments*/) { return Plan{.result_size = 1}; };
inline constexpr auto plan_echo = [](auto... /*values*/) { return Plan{.result_size = 10}; };
inline Plan plan_keep_positive(Extent source) { return {.result_size = source.size}; }
inline Plan plan_leave_result(std::size_t size) { return {.result_size = size}; }
inline Plan plan_team_size(double work) { return {.work = work, .max_threads = any_threads, .result_size = 1}; }
inline Plan plan_use_scratch(std::size_t bytes) { return {.scratch_bytes = bytes, .result_size = 1}; }
inline Plan plan_hold_scratch(GateId /*gate*/, std::size_t bytes) { return {.scratch_bytes = bytes}; }
inline Plan plan_hold_then_read(GateId /*gate*/, Extent source) { return {.result_size = source.size}; }

}  // namespace yoke::testing::test_kernels
