#pragma once

// Converts between a field's planes and the bytes that files hold.

#include <bit>
#include <span>
#include <string>

#include "yoke/heat/files.hpp"

namespace yoke::heat {

static_assert(std::endian::native == std::endian::little);

/// Passes each plane to `sink`, as little-endian numbers.
void write_planes(Field& field, Precision precision, const Sink& sink);

/// Describes how a file stores its numbers, and decodes them.
struct NumberType {
  bool is_known() const;
  void decode(std::span<const char> stored, std::span<double> values) const;

  char kind = 'f';  ///< NumPy's code: f for float, i for signed, u for unsigned or b for boolean.
  std::size_t bytes = sizeof(double);
  bool big_endian = false;
};

/// Throws `InvalidArgument` unless the field has a plane `z` and `values` has the size of one plane.
void check_plane(const Field& field, std::int64_t z, std::span<const double> values);

}  // namespace yoke::heat
