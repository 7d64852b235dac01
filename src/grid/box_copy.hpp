#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace yoke::cuda {
class Context;
}

namespace yoke::grid::detail {

/// Rows of bytes, in up to three nested series. It travels to servers, so its layout is fixed.
struct BoxCopy {
  struct Endpoint {
    constexpr std::uint64_t offset_of(const std::array<std::uint64_t, 3>& row) const {
      return offset + row[0] * strides[0] + row[1] * strides[1] + row[2] * strides[2];
    }

    std::uint64_t offset;
    std::array<std::uint64_t, 3> strides;
  };

  constexpr std::uint64_t rows() const { return counts[0] * counts[1] * counts[2]; }
  constexpr std::array<std::uint64_t, 3> row_at(std::uint64_t number) const {
    return {number / counts[2] / counts[1], number / counts[2] % counts[1], number % counts[2]};
  }

  std::array<std::uint64_t, 3> counts;
  std::uint64_t row_bytes;
  Endpoint from;
  Endpoint to;
};

/// Needs scratch memory for `boxes`. Null in a build without CUDA.
extern void (*const copy_boxes_on_gpu)(cuda::Context& context, std::span<const BoxCopy> boxes, const std::byte* source,
                                       std::byte* destination);

}  // namespace yoke::grid::detail
