#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace yoke::files {

/// Returns the 128-byte header of a NumPy file (format 1.0) for an array of two or more axes. `type` is a NumPy type
/// string, such as "<f8".
inline std::string npy_header(std::string_view type, std::initializer_list<std::int64_t> shape) {
  using namespace std::string_view_literals;
  constexpr std::string_view magic_version_and_length = "\x93NUMPY\x01\x00\x76\x00"sv;
  return fmt::format(
      "{}{:117}\n", magic_version_and_length,
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", ")));
}

}  // namespace yoke::files
