#pragma once

// A Fortran variable as the library receives it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/index_box.hpp"

namespace yoke::dvmh {

/// The descriptor by which gfortran, from version 8 on, passes an argument of assumed rank or shape.
struct Descriptor {
  enum Type : std::int8_t { integer = 1, logical, real, complex };
  struct Dimension {
    std::ptrdiff_t stride;
    std::ptrdiff_t lower;
    std::ptrdiff_t upper;
  };

  std::byte* data;
  std::size_t offset;
  std::size_t element_bytes;
  int version;
  std::uint8_t rank;
  std::int8_t type;
  std::int16_t attribute;
  std::ptrdiff_t span;
  std::array<Dimension, 15> dimensions;  ///< Only `rank` of these exist.
};

/// A scalar or an array in the program's own storage.
struct HostArray {
  HostArray() = default;
  /// `lower` may be null if the indices do not matter.
  explicit HostArray(const Descriptor& descriptor, const Index* lower = nullptr);

  /// Returns the bounds, moved so that they start at 0.
  IndexBox from_zero() const;
  std::span<std::byte> bytes() const { return {data, static_cast<std::size_t>(size_of(bounds)) * element_bytes}; }

  bool overlaps(const HostArray& other) const;

  /// These copy the elements of a section with gaps to or from contiguous memory.
  void pack(std::byte* into) const;
  void unpack(const std::byte* from) const;

  std::byte* data = nullptr;  ///< Null for an array that is not allocated.
  std::size_t element_bytes = 0;
  std::int8_t type = 0;
  IndexBox bounds;
  /// Whether the last dimension has no elements, or has an assumed size. gfortran describes both alike.
  bool is_open_ended = false;
  std::vector<Index> strides;  ///< In bytes. Empty if the array is contiguous.
};

}  // namespace yoke::dvmh
