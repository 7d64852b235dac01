#pragma once

// Turns a wrong argument of a kernel or closure into one compile error, which says which argument it is.

#include <cstddef>
#include <type_traits>

namespace yoke::detail {

/// The compiler shows the template's arguments beside the message: the kernel's parameter, and what was passed for it.
template <std::size_t Position, class Parameter, class Passed, class Needed>
constexpr bool check_argument() {
  constexpr bool suits = std::is_convertible_v<Passed, Needed>;
  constexpr bool lacks_move = !suits && std::is_convertible_v<std::remove_cvref_t<Passed>, Needed>;
  static_assert(!lacks_move, "yoke: a task takes a vector over; pass std::move(vector), a copy, or a Borrowed guard");
#define YOKE_CHECK_ARGUMENT(number) \
  static_assert(suits || Position != (number), "yoke: argument " #number " does not suit its parameter's type")
  YOKE_CHECK_ARGUMENT(1);
  YOKE_CHECK_ARGUMENT(2);
  YOKE_CHECK_ARGUMENT(3);
  YOKE_CHECK_ARGUMENT(4);
  YOKE_CHECK_ARGUMENT(5);
  YOKE_CHECK_ARGUMENT(6);
  YOKE_CHECK_ARGUMENT(7);
  YOKE_CHECK_ARGUMENT(8);
  YOKE_CHECK_ARGUMENT(9);
  YOKE_CHECK_ARGUMENT(10);
  YOKE_CHECK_ARGUMENT(11);
  YOKE_CHECK_ARGUMENT(12);
  YOKE_CHECK_ARGUMENT(13);
  YOKE_CHECK_ARGUMENT(14);
  YOKE_CHECK_ARGUMENT(15);
  YOKE_CHECK_ARGUMENT(16);
#undef YOKE_CHECK_ARGUMENT
  return suits;
}

}  // namespace yoke::detail
