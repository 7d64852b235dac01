#pragma once

#include <bit>
#include <span>
#include <string>

#include "yoke/heat/files.hpp"

namespace yoke::heat {

static_assert(std::endian::native == std::endian::little);

/// Passes each plane to `sink`, as little-endian numbers.
void write_planes(Field& field, Precision precision, const Sink& sink);

/// How a file stores a number.
struct NumberType {
  bool is_known() const;
  void decode(std::span<const char> stored, std::span<double> values) const;

  char kind = 'f';  ///< As in NumPy: f, i, u or b.
  std::size_t bytes = sizeof(double);
  bool big_endian = false;
};

/// Throws `InvalidArgument` unless `values` is a plane of the field.
void check_plane(const Field& field, std::int64_t z, std::span<const double> values);

}  // namespace yoke::heat
