#pragma once

// The terms of box/terms-inl.hpp for plain doubles.

#include "kernels/box/model.hpp"
#include "kernels/scalar_terms.hpp"

namespace yoke::solvate::kernels::scalar {

#define YOKE_LAMBDA_TARGET
#include "kernels/box/terms-inl.hpp"
#undef YOKE_LAMBDA_TARGET

}  // namespace yoke::solvate::kernels::scalar
