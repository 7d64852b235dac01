#pragma once

// Each function launches the kernel of the same name in `device_code.cuh`. All arrays are in GPU memory.

#include <array>
#include <cstdint>
#include <span>

#include "yoke/cuda.hpp"

namespace yoke::testing::launches {

enum class Shuffle : std::uint8_t { indexed, up, down, butterfly };

void increment(const cuda::Context& context, std::span<int> values);
void fill(const cuda::Context& context, int value, std::span<int> target);
void add(const cuda::Context& context, std::span<const int> x, std::span<int> y);
void stir(const cuda::Context& context, int salt, std::span<const int> source, std::span<int> target);
void echo(const cuda::Context& context, std::int8_t small, double real, std::array<double, 8> wide, double* result);
void gather(const cuda::Context& context, const std::uint32_t* indices, const int* source, std::span<int> result);
void keep_positive(const cuda::Context& context, std::span<const int> source, int* result);

/// Sets `started`, and runs until the task is cancelled.
void await_stop(const cuda::Context& context, unsigned* started);
/// Each thread of two warps shuffles its own index, and stores the value that it receives.
void shuffle(const cuda::Context& context, Shuffle kind, int operand, int width, int* result);

}  // namespace yoke::testing::launches
