#pragma once

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

/// The definition of right, ties included: Gotoh's recurrence on whole matrices. Never optimised.
Alignment align_reference(const Rules& rules, Codes query, Codes target);

}  // namespace yoke::align::kernels
