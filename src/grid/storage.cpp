#include "grid/storage.hpp"

#include <fmt/format.h>

#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"
#include "yoke/units.hpp"

namespace yoke::grid::detail {
namespace {

constexpr Index max_shadow_width = Index{1} << 30;

/// Returns the box that a part holds: its subdomain and the shadows around it.
Box4 with_shadows(const Split& split, const Subdomain& subdomain, const Shadows4& shadows) {
  if (subdomain.idle || split.box.empty()) return {};
  Box4 held = subdomain.owned;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    held = held.with(axis, held.begin[axis] - shadows.width[axis], held.end[axis] + shadows.width[axis]);
    if (!shadows.periodic[axis]) held = held & held.with(axis, 0, split.box.end[axis]);
  }
  return held;
}

yoke::detail::DeviceBytes allocate_part(const Device& device, const Box4& held, const ArrayStorage& array) {
  std::size_t bytes = array.element.element_bytes;
  for (std::size_t axis = 0; axis < max_axes; ++axis)
    bytes = yoke::detail::saturating_multiply(bytes, held.extent(axis));
  if (bytes == 0) return {};
  try {
    return device.allocate<std::byte>(bytes).erased();
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(
        fmt::format("{} cannot hold {} of an array: {}", device.info().name, array.split->text_of(held), error.what()));
  }
}

}  // namespace

ArrayDescriptor dense_descriptor(const Box4& box, std::byte* data) {
  ArrayDescriptor descriptor{data};
  Index stride = 1;
  for (std::size_t axis = max_axes; axis-- > 0; stride *= box.extent(axis)) {
    descriptor.strides[axis] = stride;
    descriptor.offset -= box.begin[axis] * stride;
  }
  return descriptor;
}

std::shared_ptr<ArrayStorage> allocate(const SplitPtr& split, const Element& element, const Shadows4& shadows) {
  for (const Index width : shadows.width) {
    if (width >= 0 && width <= max_shadow_width) continue;
    throw InvalidArgument(fmt::format("a shadow is {} wide; it must be from 0 to 2^30", width));
  }
  std::vector<Box4> held;
  for (const Subdomain& subdomain : split->subdomains) held.push_back(with_shadows(*split, subdomain, shadows));
  return allocate_boxes(split, element, shadows, std::move(held));
}

std::shared_ptr<ArrayStorage> allocate_boxes(const SplitPtr& split, const Element& element, const Shadows4& shadows,
                                             std::vector<Box4> held) {
  auto array = std::make_shared<ArrayStorage>(ArrayStorage{split, element, shadows, std::move(held)});
  const GridContext& context = split->context();
  split->machine.together([&] {
    for (const Device& device : context.devices) {
      array->buffers.push_back(
          allocate_part(device, array->held[context.first_part() + array->buffers.size()], *array));
    }
  });
  return array;
}

std::shared_ptr<ArrayStorage> allocate_remote_copy(const ArrayStorage& source, std::vector<Box4> wanted) {
  std::shared_ptr<ArrayStorage> copy = allocate_boxes(source.split, source.element, {}, std::move(wanted));
  copy->renewal.emplace(source, *copy, moves_to(*source.split, copy->held));
  return copy;
}

std::vector<ErasedPart> parts_of(const ArrayStorage& array) {
  std::vector<ErasedPart> parts;
  for (std::size_t device = 0; device < array.buffers.size(); ++device) {
    const std::size_t part = array.context().first_part() + device;
    if (array.held[part].empty()) continue;
    parts.push_back({array.context().devices[device], array.buffers[device], array.split->subdomains[part].owned,
                     array.held[part]});
  }
  return parts;
}

void begin_renewal(ArrayStorage& array) {
  if (array.renewing) throw InvalidOperation("this array's shadows are being renewed; call end_renewal first");
  if (!array.renewal) array.renewal.emplace(array, array, shadow_moves(array));
  array.renewal->begin();
  array.renewing = true;
}

void end_renewal(ArrayStorage& array) {
  if (!std::exchange(array.renewing, false)) throw InvalidOperation("end_renewal needs a begin_renewal before it");
  array.renewal->end();
}

void assign(ArrayStorage& destination, const ArrayStorage& source) {
  const Split& to = *destination.split;
  const Split& from = *source.split;
  if (&to.context() != &from.context())
    throw InvalidArgument("an array can be assigned only from one on the same devices");
  if (to.box != from.box) {
    throw InvalidArgument(
        fmt::format("an array of {} cannot be assigned from one of {}", to.text_of(to.box), from.text_of(from.box)));
  }
  if (&destination == &source) return;
  Transfer transfer(source, destination, moves_to(from, boxes_of(to)));
  transfer.begin();
  transfer.end();
}

void wait(const ArrayStorage& array) {
  std::vector<Event> settled;
  for (const ErasedPart& part : parts_of(array)) {
    settled.push_back(
        array.context().submit(part.device, yoke::detail::settle_kernel(Buffer<std::byte>(part.bytes)).erased()));
  }
  for (const Event& event : settled) event.wait();
}

}  // namespace yoke::grid::detail
