#pragma once

// Hashes the offsets and types of a struct's members at compile time. Caller and device compare the hashes, so that two
// structs of one size are not taken for each other.

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "yoke/detail/erased.hpp"

namespace yoke::detail {

/// Accumulates the numbers in a struct, in order. Nested structs and arrays count as the numbers that they hold.
struct LayoutHash {
  constexpr void add(std::size_t offset, ElementKind kind, std::size_t bytes) {
    // Whether a `char` is signed differs between processors, so the sign of a byte does not count.
    if (bytes == 1) kind = ElementKind::unsigned_integer;
    state = (state ^ (offset << 16 | static_cast<std::size_t>(kind) << 8 | bytes)) * 0x9E3779B97F4A7C15U + 1;
    state ^= state >> 29;
  }
  /// Returns the value for `Parameter::layout`.
  constexpr std::uint16_t value() const { return is_known ? static_cast<std::uint16_t>(state % 65535 + 1) : 0; }

  std::uint64_t state = 0;
  bool is_known = true;
};

constexpr std::size_t align_offset(std::size_t offset, std::size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

template <class T>
constexpr ElementKind kind_of_element() {
  if (std::is_floating_point_v<T>) return ElementKind::floating_point;
  if (!std::is_integral_v<T>) return ElementKind::other;
  return std::is_signed_v<T> ? ElementKind::signed_integer : ElementKind::unsigned_integer;
}

template <class T>
constexpr void add_to_layout(LayoutHash& hash, std::size_t offset);

/// Converts to any type. Initialising a struct with a list of these reveals the type of each member.
struct MemberProbe {
  template <class Member, class = std::enable_if_t<std::is_default_constructible_v<Member>>>
  constexpr operator Member() const {
    *used_bytes = align_offset(*used_bytes, alignof(Member));
    add_to_layout<Member>(*hash, struct_offset + *used_bytes);
    *used_bytes += sizeof(Member);
    return Member();
  }

  LayoutHash* hash;
  std::size_t struct_offset;
  std::size_t* used_bytes;
};

template <std::size_t Index>
constexpr MemberProbe probe_for(const MemberProbe& probe) {
  return probe;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

template <class T, class Indices, class = void>
inline constexpr bool takes_probes = false;
template <class T, std::size_t... I>
inline constexpr bool takes_probes<T, std::index_sequence<I...>, std::void_t<decltype(T{probe_for<I>({})...})>> = true;

/// Adds the members of `T`, of which it has at least `sizeof...(I)`.
template <class T, std::size_t... I>
constexpr void add_members(LayoutHash& hash, std::size_t offset, std::index_sequence<I...> /*members*/) {
  constexpr std::size_t max_members = 64;
  using OneMore = std::make_index_sequence<sizeof...(I) + 1>;
  if constexpr (sizeof...(I) < max_members && takes_probes<T, OneMore>) {
    add_members<T>(hash, offset, OneMore());
  } else if constexpr (sizeof...(I) > 0) {
    std::size_t used_bytes = 0;
    [[maybe_unused]] const T probed{probe_for<I>({&hash, offset, &used_bytes})...};
    // Bit fields, packing and members that were not reached all show as a wrong size.
    if (align_offset(used_bytes, alignof(T)) != sizeof(T)) hash.is_known = false;
  } else {
    hash.is_known = false;
  }
}

#pragma GCC diagnostic pop

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

template <class T>
constexpr void add_to_layout(LayoutHash& hash, std::size_t offset) {
  if constexpr (std::is_enum_v<T>) {
    add_to_layout<std::underlying_type_t<T>>(hash, offset);
  } else if constexpr (std::is_arithmetic_v<T>) {
    hash.add(offset, kind_of_element<T>(), sizeof(T));
  } else if constexpr (is_std_array<T>) {
    using Element = typename T::value_type;
    for (std::size_t i = 0; i < std::tuple_size_v<T>; ++i) add_to_layout<Element>(hash, offset + i * sizeof(Element));
  } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T>) {
    add_members<T>(hash, offset, std::index_sequence<>());
  } else {
    hash.is_known = false;
  }
}

template <class T>
constexpr std::uint16_t hash_layout() {
  LayoutHash hash{.is_known = std::is_class_v<T>};
  add_to_layout<T>(hash, 0);
  return hash.value();
}

/// The hash of a struct's layout. It is 0 for a number, and for a type whose members cannot be listed, such as a class
/// with a constructor.
template <class T, class = void>
inline constexpr std::uint16_t layout_of = 0;
template <class T>
inline constexpr std::uint16_t layout_of<T, std::void_t<std::integral_constant<std::uint16_t, hash_layout<T>()>>> =
    hash_layout<T>();

}  // namespace yoke::detail
