#pragma once

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

/// Aligns one pair by Gotoh's recurrence on whole matrices. This defines the result of every other kernel, including
/// how ties are broken, so it is never optimised.
Alignment align_reference(const Rules& rules, Codes query, Codes target);

}  // namespace yoke::align::kernels
