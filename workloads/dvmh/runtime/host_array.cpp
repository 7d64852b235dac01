#include "runtime/host_array.hpp"

#include <algorithm>
#include <cstring>

namespace yoke::dvmh {
namespace {

template <class Copy>
void for_each_element(const HostArray& array, const Copy& copy) {
  const Index count = size_of(array.bounds);
  for (Index number = 0; number < count; ++number) {
    std::byte* element = array.data;
    Index rest = number;
    for (std::size_t dimension = 0; dimension < array.bounds.size(); rest /= array.bounds[dimension++].size()) {
      element += rest % array.bounds[dimension].size() * array.strides[dimension];
    }
    copy(element, number * array.element_bytes);
  }
}

}  // namespace

HostArray::HostArray(const Descriptor& descriptor, const Index* lower)
    : data(descriptor.data), element_bytes(descriptor.element_bytes), type(descriptor.type), bounds(descriptor.rank) {
  if (!data || bounds.empty()) return;
  const Index span = descriptor.span > 0 ? descriptor.span : static_cast<Index>(element_bytes);
  auto packed_stride = static_cast<Index>(element_bytes);
  bool has_gaps = false;
  for (std::size_t at = 0; at < bounds.size(); packed_stride *= bounds[at++].size()) {
    const auto [stride, own_lower, own_upper] = descriptor.dimensions[at];
    const Index first = lower ? lower[at] : 0;
    bounds[at] = {first, first + std::max<Index>(own_upper - own_lower, -1)};
    has_gaps = has_gaps || (stride * span != packed_stride && bounds[at].size() > 1);
  }
  is_open_ended = bounds.back().empty();
  for (std::size_t at = 0; has_gaps && !is_empty(bounds) && at < bounds.size(); ++at)
    strides.push_back(descriptor.dimensions[at].stride * span);
}

IndexBox HostArray::from_zero() const {
  IndexBox box = bounds;
  for (Range& range : box) range = {0, range.size() - 1};
  return box;
}

bool HostArray::overlaps(const HostArray& other) const {
  using Run = std::pair<const std::byte*, const std::byte*>;
  std::vector<Run> runs;
  for (const HostArray* array : {this, &other}) {
    if (array->strides.empty() && !array->bytes().empty())
      runs.emplace_back(array->data, array->data + array->bytes().size());
    if (array->strides.empty()) continue;
    for_each_element(*array, [&](const std::byte* element, std::size_t /*at*/) {
      runs.emplace_back(element, element + array->element_bytes);
    });
  }
  std::ranges::sort(runs);
  return std::ranges::adjacent_find(runs, [](const Run& a, const Run& b) { return a.second > b.first; }) != runs.end();
}

void HostArray::pack(std::byte* into) const {
  for_each_element(*this,
                   [&](const std::byte* element, std::size_t at) { std::memcpy(into + at, element, element_bytes); });
}

void HostArray::unpack(const std::byte* from) const {
  for_each_element(*this, [&](std::byte* element, std::size_t at) { std::memcpy(element, from + at, element_bytes); });
}

}  // namespace yoke::dvmh
