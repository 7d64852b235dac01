#include "grid/storage.hpp"

#include <fmt/format.h>

#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"
#include "yoke/units.hpp"

namespace yoke::grid::detail {
namespace {

constexpr Index max_shadow_width = Index{1} << 30;

Box4 with_shadows(const Split& split, const Portion& portion, const Shadows4& shadows) {
  if (portion.idle || split.box.empty()) return {};
  Box4 held = portion.owned;
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    held = held.with(axis, held.begin[axis] - shadows.width[axis], held.end[axis] + shadows.width[axis]);
    if (!shadows.periodic[axis]) held = held & held.with(axis, 0, split.box.end[axis]);
  }
  return held;
}

yoke::detail::DeviceBytes allocate_part(const Device& device, const Box4& held, const Storage& array) {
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

Frame dense_frame(const Box4& box, std::byte* data) {
  Frame frame{data};
  Index stride = 1;
  for (std::size_t axis = max_axes; axis-- > 0; stride *= box.extent(axis)) {
    frame.strides[axis] = stride;
    frame.offset -= box.begin[axis] * stride;
  }
  return frame;
}

std::shared_ptr<Storage> allocate(const SplitPtr& split, const Element& element, const Shadows4& shadows) {
  for (const Index width : shadows.width) {
    if (width >= 0 && width <= max_shadow_width) continue;
    throw InvalidArgument(fmt::format("a shadow is {} wide; it must be from 0 to 2^30", width));
  }
  std::vector<Box4> held;
  for (const Portion& portion : split->portions) held.push_back(with_shadows(*split, portion, shadows));
  return allocate_boxes(split, element, shadows, std::move(held));
}

std::shared_ptr<Storage> allocate_boxes(const SplitPtr& split, const Element& element, const Shadows4& shadows,
                                        std::vector<Box4> held) {
  auto array = std::make_shared<Storage>(Storage{split, element, shadows, std::move(held)});
  const Site& site = split->site();
  split->machine.together([&] {
    for (const Device& device : site.devices) {
      array->buffers.push_back(allocate_part(device, array->held[site.first_part() + array->buffers.size()], *array));
    }
  });
  return array;
}

std::vector<ErasedPart> parts_of(const Storage& array) {
  std::vector<ErasedPart> parts;
  for (std::size_t device = 0; device < array.buffers.size(); ++device) {
    const std::size_t part = array.site().first_part() + device;
    if (array.held[part].empty()) continue;
    parts.push_back(
        {array.site().devices[device], array.buffers[device], array.split->portions[part].owned, array.held[part]});
  }
  return parts;
}

void begin_renewal(Storage& array) {
  if (array.renewing) throw InvalidOperation("this array's shadows are being renewed; call end_renewal first");
  if (!array.renewal) array.renewal.emplace(array, array, shadow_moves(array));
  array.renewal->begin();
  array.renewing = true;
}

void end_renewal(Storage& array) {
  if (!std::exchange(array.renewing, false)) throw InvalidOperation("end_renewal needs a begin_renewal before it");
  array.renewal->end();
}

void assign(Storage& destination, const Storage& source) {
  const Split& to = *destination.split;
  const Split& from = *source.split;
  if (&to.site() != &from.site()) throw InvalidArgument("an array can be assigned only from one on the same devices");
  if (to.box != from.box) {
    throw InvalidArgument(
        fmt::format("an array of {} cannot be assigned from one of {}", to.text_of(to.box), from.text_of(from.box)));
  }
  if (&destination == &source) return;
  Transfer transfer(source, destination, assignment_moves(from, to));
  transfer.begin();
  transfer.end();
}

void wait(const Storage& array) {
  std::vector<Event> settled;
  for (const ErasedPart& part : parts_of(array)) {
    settled.push_back(
        array.site().submit(part.device, yoke::detail::settle_kernel(Buffer<std::byte>(part.bytes)).erased()));
  }
  for (const Event& event : settled) event.wait();
}

}  // namespace yoke::grid::detail
