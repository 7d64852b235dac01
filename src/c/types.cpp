#include "c/types.hpp"

#include <fmt/format.h>

#include <bit>
#include <limits>

#include "core/signature_text.hpp"
#include "yoke/error.hpp"

namespace yoke::c {
namespace {

// A code is role * YOKE_IN + (kind + 1) * kind_unit + the element's size in bytes.
constexpr int kind_unit = YOKE_INT8 - 1;

}  // namespace

detail::Parameter parameter_from(int code) {
  const int role = code / YOKE_IN;
  const int kind = code % YOKE_IN / kind_unit;
  const auto bytes = static_cast<std::uint32_t>(code % kind_unit);
  const bool is_number = kind >= 1 && kind <= 3 && std::has_single_bit(bytes) && bytes <= 8 && (kind < 3 || bytes >= 4);
  const bool is_struct = kind == YOKE_STRUCT / kind_unit && bytes > 0;
  if (role > YOKE_RESULT / YOKE_IN || !(is_number || is_struct)) {
    throw InvalidArgument(fmt::format("{:#x} stands for no type; use a constant such as YOKE_FLOAT64", code));
  }
  return {static_cast<detail::Role>(role), static_cast<detail::ElementKind>(kind - 1), bytes};
}

std::size_t element_bytes(yoke_type type) {
  const detail::Parameter element = parameter_from(type);
  if (element.role == detail::Role::value) return element.element_bytes;
  throw InvalidArgument(fmt::format("{} is a parameter, where only a type is needed", describe(element)));
}

std::string type_name(yoke_type type) { return describe(parameter_from(type)); }

std::span<const std::byte> host_bytes(yoke_type type, const void* elements, std::size_t size) {
  const std::size_t element_size = element_bytes(type);
  if (!elements && size > 0) throw InvalidArgument("the elements are null");
  if (size > std::numeric_limits<std::ptrdiff_t>::max() / element_size) {
    throw InvalidArgument(fmt::format("no array has {} elements", size));
  }
  return {static_cast<const std::byte*>(elements), size * element_size};
}

yoke_type type_of(const detail::Parameter& parameter) {
  return (static_cast<int>(parameter.kind) + 1) * kind_unit + static_cast<int>(parameter.element_bytes);
}

}  // namespace yoke::c
