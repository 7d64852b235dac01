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

struct Storage {
  Site& site() const { return split->site(); }
  const yoke::detail::DeviceBytes& bytes_of(std::size_t part) const { return buffers[part - site().first_part()]; }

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
std::shared_ptr<Storage> allocate_boxes(const SplitPtr& split, const Element& element, const Shadows4& shadows,
                                        std::vector<Box4> held);

/// For elements that fill `box` in C's order.
Frame dense_frame(const Box4& box, std::byte* data = nullptr);

inline Index place_in(const Frame& frame, const Point4& point) {
  Index place = frame.offset;
  for (std::size_t axis = 0; axis < max_axes; ++axis) place += point[axis] * frame.strides[axis];
  return place;
}

}  // namespace yoke::grid::detail
