#pragma once

#include "frontend/scope.hpp"

namespace yoke::dvmh {

/// What the compiler knows of a procedure that the program does not declare.
enum class Intrinsic {
  none,
  elemental,
  transformational,  ///< It reads its arguments, and has no other effect.
  inquiry,           ///< It does not read the elements of its first argument.
  status_inquiry,    ///< ALLOCATED, ASSOCIATED or PRESENT.
  address,           ///< Its result can reach its argument later.
  sequential,        ///< Its calls must keep their order, as those of a random generator must.
};

Intrinsic intrinsic_kind(const Symbol& symbol);

}  // namespace yoke::dvmh
