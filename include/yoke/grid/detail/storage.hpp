#pragma once

// The untyped form of an array.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "yoke/grid/layout.hpp"

namespace yoke::grid::detail {

struct ArrayStorage;

using Element = yoke::detail::Parameter;
template <class T>
inline constexpr Element element_of = yoke::detail::parameter_of<T>(yoke::detail::Role::value);

struct Shadows4 {
  Point4 width{};
  bool corners = false;
  std::array<bool, max_axes> periodic{};
};

struct ErasedPart {
  Device device;
  yoke::detail::DeviceBytes bytes;
  Box4 owned;
  Box4 held;
};

std::shared_ptr<ArrayStorage> allocate(const SplitPtr& split, const Element& element, const Shadows4& shadows);
std::vector<ErasedPart> parts_of(const ArrayStorage& array);

void begin_renewal(ArrayStorage& array);
void end_renewal(ArrayStorage& array);
void assign(ArrayStorage& destination, const ArrayStorage& source);

void write(const ArrayStorage& array, const Box4& box, std::span<const std::byte> values);
void read(const ArrayStorage& array, const Box4& box, std::optional<unsigned> rank, yoke::detail::ResultStorage& values);
void wait(const ArrayStorage& array);

}  // namespace yoke::grid::detail
