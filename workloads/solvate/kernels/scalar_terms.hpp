#pragma once

// The terms of terms-inl.hpp for plain doubles.

#include <cmath>

#include "kernels/force_field.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate::kernels::scalar {

using Number = double;
YOKE_ANYWHERE inline double number(double value) { return value; }
YOKE_ANYWHERE inline double square_root(double square) { return std::sqrt(square); }
YOKE_ANYWHERE inline double arc_cosine(double cosine) { return std::acos(cosine); }
YOKE_ANYWHERE inline double maximum(double a, double b) { return std::fmax(a, b); }
YOKE_ANYWHERE inline double minimum(double a, double b) { return std::fmin(a, b); }

#include "kernels/terms-inl.hpp"

}  // namespace yoke::solvate::kernels::scalar
