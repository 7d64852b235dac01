#include "align/npy.hpp"

#include <fmt/format.h>

#include <bit>

namespace yoke::cli {

void write_npy(const OutputFile& file, std::span<const std::int32_t> cells, std::size_t columns) {
  using namespace std::string_view_literals;
  static_assert(std::endian::native == std::endian::little);
  // The magic string, the version, and the description's length, 118, which makes the data start at byte 128.
  file.write("\x93NUMPY\x01\x00\x76\x00"sv);
  file.write(fmt::format("{:117}\n", fmt::format("{{'descr': '<i4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                                 cells.size() / columns, columns)));
  file.write({reinterpret_cast<const char*>(cells.data()), cells.size_bytes()});
}

}  // namespace yoke::cli
