#pragma once

// Kernels and tasks that copy boxes of elements within a device, to the host (packing) and from the host (unpacking).

#include <memory>
#include <span>
#include <vector>

#include "core/block.hpp"
#include "grid/box_copy.hpp"
#include "yoke/grid/box.hpp"
#include "yoke/kernel.hpp"

namespace yoke::grid::detail {

inline constexpr Kernel<Table<BoxCopy>, In<std::byte>, InOut<std::byte>> copy_kernel{"grid.copy"};
inline constexpr Kernel<Table<BoxCopy>, In<std::byte>, Result<std::byte>> pack_kernel{"grid.pack"};

/// The elements `box` of a buffer that stores the box `held` in row-major order.
struct Subarray {
  Box4 held;
  Box4 box;
  std::size_t offset_bytes = 0;  ///< Where `held` starts in the buffer.
};

/// Describes the copy between two subarrays of the same extents. Rows that are contiguous on both sides are merged.
BoxCopy copy_between(const Subarray& from, const Subarray& to, std::size_t element_bytes);
void copy_on_host(const BoxCopy& box, const std::byte* source, std::byte* destination);

/// Returns whether the boxes are one contiguous range. A plain transfer, which needs no extra device memory, can copy
/// those.
inline bool is_contiguous(std::span<const BoxCopy> boxes) { return boxes.size() == 1 && boxes[0].rows() == 1; }

/// Host memory for data in transit. A packing task writes its result here, and an unpacking task or MPI reads it.
class HostBuffer final : public yoke::detail::ResultStorage {
 public:
  explicit HostBuffer(std::size_t bytes) : block_(bytes, yoke::detail::Block::Contents::any), bytes_(block_.bytes()) {}
  /// Wraps memory that the caller owns.
  explicit HostBuffer(std::span<std::byte> bytes) : block_(0, yoke::detail::Block::Contents::any), bytes_(bytes) {}

  std::span<std::byte> bytes() const { return bytes_; }
  std::span<std::byte> resize(std::size_t size) override { return bytes().first(std::min(size, bytes().size())); }

 private:
  yoke::detail::Block block_;
  std::span<std::byte> bytes_;
};

// These functions build tasks. Each task refers only to the bytes that its boxes span, so tasks on the rest of a buffer
// need not wait for it.

yoke::detail::Call copy_call(std::vector<BoxCopy> boxes, const yoke::detail::DeviceBytes& source,
                             const yoke::detail::DeviceBytes& destination);
/// The boxes must fill the host buffer.
yoke::detail::Call pack_call(std::vector<BoxCopy> boxes, const yoke::detail::DeviceBytes& source,
                             const std::shared_ptr<HostBuffer>& host_buffer);
yoke::detail::Call unpack_call(std::vector<BoxCopy> boxes, const std::shared_ptr<HostBuffer>& host_buffer,
                               const yoke::detail::DeviceBytes& destination);

}  // namespace yoke::grid::detail
