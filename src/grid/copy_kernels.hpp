#pragma once

// Tasks that copy boxes of elements: within a device, to the host, and from it.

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

/// Some of the elements that fill `held` in C's order.
struct Subarray {
  Box4 held;
  Box4 box;
  std::size_t offset_bytes = 0;  ///< Of `held`.
};

/// Between windows of the same extents.
BoxCopy copy_between(const Subarray& from, const Subarray& to, std::size_t element_bytes);
void copy_on_host(const BoxCopy& box, const std::byte* source, std::byte* destination);

/// Then a plain transfer will do, which needs no room on the device.
inline bool is_contiguous(std::span<const BoxCopy> boxes) { return boxes.size() == 1 && boxes[0].rows() == 1; }

/// Host memory that a task fills with its result, and that another then takes along.
class HostBuffer final : public yoke::detail::ResultStorage {
 public:
  explicit HostBuffer(std::size_t bytes) : block_(bytes, yoke::detail::Block::Contents::any), bytes_(block_.bytes()) {}
  /// Memory that someone else keeps.
  explicit HostBuffer(std::span<std::byte> bytes) : block_(0, yoke::detail::Block::Contents::any), bytes_(bytes) {}

  std::span<std::byte> bytes() const { return bytes_; }
  std::span<std::byte> resize(std::size_t size) override { return bytes().first(std::min(size, bytes().size())); }

 private:
  yoke::detail::Block block_;
  std::span<std::byte> bytes_;
};

// Each names only the bytes that its boxes span, so that tasks on the rest of a buffer need not wait for it.

yoke::detail::Call copy_call(std::vector<BoxCopy> boxes, const yoke::detail::DeviceBytes& source,
                             const yoke::detail::DeviceBytes& destination);
/// The boxes must fill the parcel.
yoke::detail::Call pack_call(std::vector<BoxCopy> boxes, const yoke::detail::DeviceBytes& source,
                             const std::shared_ptr<HostBuffer>& host_buffer);
yoke::detail::Call unpack_call(std::vector<BoxCopy> boxes, const std::shared_ptr<HostBuffer>& host_buffer,
                               const yoke::detail::DeviceBytes& destination);

}  // namespace yoke::grid::detail
