#pragma once

#include <cstdint>

#include "support/race.hpp"

namespace yoke::bench {

// SP's right-hand side on one core, for `n` points a side. The answer is the leading digits of one of its values.
Rival vector_residual(std::int64_t n);
Rival scalar_residual(std::int64_t n);

}  // namespace yoke::bench
