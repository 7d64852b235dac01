#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "grid/pipeline.hpp"
#include "grid/split.hpp"
#include "grid/transfer.hpp"
#include "yoke/grid/detail/program.hpp"
#include "yoke/grid/detail/storage.hpp"

namespace yoke::grid::detail {

/// The state behind an `Array`: its buffers on this rank's devices, and its cached plans for transfers.
struct ArrayStorage {
  GridContext& context() const { return split->context(); }
  const yoke::detail::DeviceBytes& bytes_of(std::size_t part) const { return buffers[part - context().first_part()]; }

  SplitPtr split;
  Element element;
  Shadows4 shadows;
  std::vector<Box4> held;                          ///< The box that each part of every rank stores, including shadows.
  std::vector<yoke::detail::DeviceBytes> buffers;  ///< One for each of this rank's devices.

  std::optional<Transfer> renewal;  ///< The exchange of shadows, which is planned on first use.
  bool renewing = false;
  std::vector<Pipeline> pipelines;  ///< Cached for the latest loops with dependences that wrote this array.
};

/// Allocates an array in which each part stores the box that `held` gives for it.
std::shared_ptr<ArrayStorage> allocate_boxes(const SplitPtr& split, const Element& element, const Shadows4& shadows,
                                             std::vector<Box4> held);

/// Describes a buffer that stores `box` in row-major order, without gaps.
ArrayDescriptor dense_descriptor(const Box4& box, std::byte* data = nullptr);

/// Returns the offset of a point's element from `descriptor.data`, in elements.
inline Index offset_in(const ArrayDescriptor& descriptor, const Point4& point) {
  Index flat_index = descriptor.offset;
  for (std::size_t axis = 0; axis < max_axes; ++axis) flat_index += point[axis] * descriptor.strides[axis];
  return flat_index;
}

}  // namespace yoke::grid::detail
