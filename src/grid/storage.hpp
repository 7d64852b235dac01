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

struct ArrayStorage {
  GridContext& context() const { return split->context(); }
  const yoke::detail::DeviceBytes& bytes_of(std::size_t part) const { return buffers[part - context().first_part()]; }

  SplitPtr split;
  Element element;
  Shadows4 shadows;
  std::vector<Box4> held;                          ///< By part.
  std::vector<yoke::detail::DeviceBytes> buffers;  ///< By this rank's device.

  std::optional<Transfer> renewal;  ///< Planned at its first use.
  bool renewing = false;
  std::vector<Pipeline> pipelines;  ///< Of the latest loops with dependences that wrote it.
};

/// `held` is by part.
std::shared_ptr<ArrayStorage> allocate_boxes(const SplitPtr& split, const Element& element, const Shadows4& shadows,
                                        std::vector<Box4> held);

/// For elements that fill `box` in C's order.
ArrayDescriptor dense_descriptor(const Box4& box, std::byte* data = nullptr);

inline Index offset_in(const ArrayDescriptor& descriptor, const Point4& point) {
  Index flat_index = descriptor.offset;
  for (std::size_t axis = 0; axis < max_axes; ++axis) flat_index += point[axis] * descriptor.strides[axis];
  return flat_index;
}

}  // namespace yoke::grid::detail
