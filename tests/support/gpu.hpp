#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "yoke/device.hpp"

namespace yoke::testing {

/// Returns true if a GPU is listed. It does not open the GPU, so a broken one fails its tests instead of skipping them.
inline bool has_gpu() { return std::ranges::count(local_devices(), "cuda:0") > 0; }

inline constexpr const char* no_gpu = "this machine has no GPU that yoke can use";

/// Returns true for the emulated GPU. It is a million times slower than a real one, so tests give it less work.
inline bool is_emulated(const Device& device) { return device.info().model.starts_with("Emulated GPU"); }

}  // namespace yoke::testing
