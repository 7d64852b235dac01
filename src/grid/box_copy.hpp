#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace yoke::cuda {
class Context;
}

namespace yoke::grid::detail {

/// Describes a strided copy of a box: contiguous rows of bytes, repeated in up to three nested loops. It is sent to
/// servers, so its memory layout must not change.
struct BoxCopy {
  /// Where the rows lie in the source or the destination buffer, in bytes.
  struct Endpoint {
    constexpr std::uint64_t offset_of(const std::array<std::uint64_t, 3>& row) const {
      return offset + row[0] * strides[0] + row[1] * strides[1] + row[2] * strides[2];
    }

    std::uint64_t offset;
    std::array<std::uint64_t, 3> strides;
  };

  constexpr std::uint64_t rows() const { return counts[0] * counts[1] * counts[2]; }
  /// Returns the three loop counters of the row with this number.
  constexpr std::array<std::uint64_t, 3> row_at(std::uint64_t number) const {
    return {number / counts[2] / counts[1], number / counts[2] % counts[1], number % counts[2]};
  }

  std::array<std::uint64_t, 3> counts;  ///< The length of each loop, the outermost first.
  std::uint64_t row_bytes;
  Endpoint from;
  Endpoint to;
};

/// Launches the copies on a GPU. The task's scratch memory must be able to hold `boxes`. The pointer is null in a build
/// without CUDA.
extern void (*const copy_boxes_on_gpu)(cuda::Context& context, std::span<const BoxCopy> boxes, const std::byte* source,
                                       std::byte* destination);

}  // namespace yoke::grid::detail
