#pragma once

// The untyped form of an array. The functions here implement the members of `Array`, which documents them.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/export.h"
#include "yoke/grid/layout.hpp"

namespace yoke::grid::detail {

struct ArrayStorage;

/// The size and kind of an array's element type.
using Element = yoke::detail::Parameter;
template <class T>
inline constexpr Element element_of = yoke::detail::parameter_of<T>(yoke::detail::Role::value);

/// `Shadows`, padded to four axes.
struct Shadows4 {
  Point4 width{};
  bool corners = false;
  std::array<bool, max_axes> periodic{};
};

/// The untyped form of a `Part`.
struct ErasedPart {
  Device device;
  yoke::detail::DeviceBytes bytes;
  Box4 owned;
  Box4 held;
};

YOKE_API std::shared_ptr<ArrayStorage> allocate(const SplitPtr& split, const Element& element, const Shadows4& shadows);
YOKE_API std::vector<ErasedPart> parts_of(const ArrayStorage& array);

YOKE_API void begin_renewal(ArrayStorage& array);
YOKE_API void end_renewal(ArrayStorage& array);
YOKE_API void assign(ArrayStorage& destination, const ArrayStorage& source);

YOKE_API void write(const ArrayStorage& array, const Box4& box, std::span<const std::byte> values);
YOKE_API void read(const ArrayStorage& array, const Box4& box, std::optional<unsigned> rank,
                   yoke::detail::ResultStorage& values);
YOKE_API void wait(const ArrayStorage& array);

// These are like `write` and `read`, but the host's memory holds the whole array, of which they copy the box.
YOKE_API void write_from_whole(const ArrayStorage& array, const Box4& box, const std::byte* whole);
YOKE_API void read_into_whole(const ArrayStorage& array, const Box4& box, std::byte* whole);

/// Allocates room for a copy of the box `wanted[part]` of `source` on each part, wherever those elements lie.
/// `begin_renewal` and `end_renewal` fill it, and loops can read it.
YOKE_API std::shared_ptr<ArrayStorage> allocate_remote_copy(const ArrayStorage& source, std::vector<Box4> wanted);

}  // namespace yoke::grid::detail
