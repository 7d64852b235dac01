#pragma once

#include <cstdint>

#include "support/timing.hpp"

namespace yoke::bench {

// These time SP's right-hand side on one core, with and without SIMD, for `n` points a side. Their answer, by which
// they are checked against each other, is the leading digits of one computed value.
BenchCase vector_residual(std::int64_t n);
BenchCase scalar_residual(std::int64_t n);

}  // namespace yoke::bench
