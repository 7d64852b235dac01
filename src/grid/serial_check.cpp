// Checks a loop against a serial run on the host, and checks each array access that the serial run makes.

#include "grid/serial_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <deque>

#include "grid/storage.hpp"

namespace yoke::grid::detail {
namespace {

using Bytes = std::vector<std::byte>;
using yoke::detail::ElementKind;

bool holds(const Box4& box, const Point4& point) {
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    if (point[axis] < box.begin[axis] || point[axis] >= box.end[axis]) return false;
  }
  return true;
}

Bytes read_whole(const ArrayStorage& array) {
  yoke::detail::VectorStorage<Bytes> values;
  read(array, array.split->box, {}, values);
  return std::move(values.elements);
}

std::span<const std::byte> element_at(const ArrayStorage& array, const Bytes& bytes, const Box4& box,
                                      const Point4& point) {
  return std::span(bytes).subspan(offset_in(dense_descriptor(box), point) * array.element.element_bytes,
                                  array.element.element_bytes);
}

/// Reads a whole array to the host, and fills the copy's periodic shadows.
SerialCheck::HostCopy copy_of(const ArrayStorage& array) {
  const Box4& whole = array.split->box;
  const Bytes values = read_whole(array);
  SerialCheck::HostCopy copy{whole};
  for (std::size_t axis = 0; axis < max_axes && !whole.empty(); ++axis) {
    const Index width = array.shadows.periodic[axis] ? array.shadows.width[axis] : 0;
    copy.box = copy.box.with(axis, -width, whole.end[axis] + width);
  }
  for (Index flat_index = 0; flat_index < copy.box.size(); ++flat_index) {
    Point4 point = point_at(copy.box, flat_index);
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      point[axis] -= floor_quotient(point[axis], whole.end[axis]) * whole.end[axis];
    }
    const std::span<const std::byte> element = element_at(array, values, whole, point);
    copy.before.insert(copy.before.end(), element.begin(), element.end());
  }
  copy.after = copy.before;
  return copy;
}

template <class T>
T value_as(std::span<const std::byte> element) {
  T value{};
  std::memcpy(&value, element.data(), std::min(sizeof(T), element.size()));
  return value;
}

bool is_real(const Element& type) { return type.kind == ElementKind::floating_point && type.element_bytes <= 8; }

double real_of(std::span<const std::byte> element) {
  return element.size() == sizeof(float) ? value_as<float>(element) : value_as<double>(element);
}

std::string text_of(const Element& type, std::span<const std::byte> element) {
  if (is_real(type))
    return element.size() == 4 ? fmt::to_string(value_as<float>(element)) : fmt::to_string(real_of(element));
  if (type.kind == ElementKind::other || element.size() > 8) {
    return fmt::format(
        "0x{:02x}", fmt::join(std::span(reinterpret_cast<const unsigned char*>(element.data()), element.size()), ""));
  }
  if (type.kind == ElementKind::unsigned_integer) return fmt::to_string(value_as<std::uint64_t>(element));
  const std::size_t spare_bits = 64 - 8 * element.size();
  return fmt::to_string(static_cast<std::int64_t>(value_as<std::uint64_t>(element) << spare_bits) >> spare_bits);
}

/// Returns how far the parallel and the serial results may differ. Devices use fused multiply-adds, and the serial run
/// does not. Cancellation can leave the rounding error of large values in a small result, so the tolerance is relative
/// to the array's largest element. It allows about the last third of the digits to differ.
double tolerance_of(const ArrayStorage& array, const Bytes& values) {
  if (!is_real(array.element)) return 0;
  const std::size_t bytes = array.element.element_bytes;
  double largest = 0;
  for (std::size_t at = 0; at < values.size(); at += bytes) {
    const double magnitude = std::fabs(real_of(std::span(values).subspan(at, bytes)));
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  }
  return largest * (bytes == sizeof(float) ? 2e-5 : 4e-11);
}

/// The point that the serial run is computing, and the part that owns it.
struct SerialCursor {
  const Split& split;
  Orders orders;
  Point4 point{};
  std::size_t part = 0;
};

/// Checks the accesses to one array argument. It throws `TaskFailed` if the point's device would not hold the element,
/// or would read a stale shadow.
class ArgumentChecker final : public AccessChecker {
 public:
  ArgumentChecker(const SerialCursor& cursor, std::size_t argument, const ArgumentUse& use,
                  const SerialCheck::HostCopy& copy)
      : cursor_(cursor), argument_(argument), array_(*use.array), is_written_(use.writes), copy_(copy) {
    const ArrayStorage& array = array_;
    for (std::size_t device = 0; device < array.buffers.size(); ++device) {
      const Buffer<std::byte> buffer(array.buffers[device]);
      on_devices_.push_back(buffer.size() > 0 ? array.context().devices[device].download(buffer).get() : Bytes());
    }
  }

  void check(const Point4& point) const override {
    const Box4& owned = array_.split->subdomains[cursor_.part].owned;
    const Box4& held = array_.held[cursor_.part];
    if (holds(owned, point)) return check_as_if_cut(point);
    if (!holds(copy_.box, point)) refuse(point, "which is beyond the array and its periodic shadows");
    if (!holds(held, point)) {
      refuse(point, fmt::format("but its device holds only {}; widen the shadows", array_.split->text_of(held)));
    }
    unsigned axes_off = 0;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      axes_off += point[axis] < owned.begin[axis] || point[axis] >= owned.end[axis] ? 1 : 0;
    }
    if (axes_off > 1 && !array_.shadows.corners) refuse(point, "which is in a corner; give the shadows corners");
    if (!array_.context().is_local(cursor_.part)) return;
    const auto shadow = element_at(array_, on_devices_[cursor_.part - array_.context().first_part()], held, point);
    const auto original = element_at(array_, copy_.before, copy_.box, point);
    if (std::ranges::equal(shadow, original)) return;
    refuse(point, fmt::format("which is {} but {} in the shadow; renew the shadows first",
                              text_of(array_.element, original), text_of(array_.element, shadow)));
  }

 private:
  /// Refuses an access that works with this split, but would fail if a cut lay between the point and the element.
  void check_as_if_cut(const Point4& point) const {
    if (array_.split.get() != &cursor_.split) return;
    const Orders& orders = cursor_.orders;
    bool is_behind = false;
    bool is_ahead = false;
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      const Index offset = point[axis] - cursor_.point[axis];
      if (is_directed(orders[axis]) && offset != 0)
        ((offset < 0) == (orders[axis] == Order::up) ? is_behind : is_ahead) = true;
      if (cursor_.split.split_axes[axis] && std::abs(offset) > array_.shadows.width[axis]) {
        refuse(point, "which is further off along a split axis than the shadows are wide");
      }
    }
    if (is_written_ && is_behind && is_ahead) refuse(point, "which is behind it on one axis and ahead on another");
  }

  [[noreturn]] void refuse(const Point4& point, std::string_view problem) const {
    throw TaskFailed(fmt::format("checking a loop: its point {} reaches element {} of argument {}, {}",
                                 cursor_.split.text_of(cursor_.point), array_.split->text_of(point), argument_ + 1,
                                 problem));
  }

  const SerialCursor& cursor_;
  std::size_t argument_;
  const ArrayStorage& array_;
  bool is_written_;
  const SerialCheck::HostCopy& copy_;
  std::vector<Bytes> on_devices_;  ///< The contents of this rank's parts, including their shadows.
};

}  // namespace

SerialCheck::SerialCheck(const LoopOptions& loop, std::span<const ArgumentUse> uses, const Run& run)
    : loop_(loop), uses_(uses) {
  for (const ArgumentUse& use : uses) {
    if (use.array && !copies_.contains(use.array.get())) copies_[use.array.get()] = copy_of(*use.array);
  }
  loop.split->machine.together([&] { run_serially(run); });
}

void SerialCheck::run_serially(const Run& run) {
  SerialCursor cursor{*loop_.split, loop_.orders};
  std::deque<ArgumentChecker> checkers;
  std::vector<ArrayDescriptor> descriptors(uses_.size());
  for (std::size_t argument = 0; argument < descriptors.size(); ++argument) {
    const ArrayStorage* array = uses_[argument].array.get();
    if (!array) continue;
    HostCopy& copy = copies_.at(array);
    descriptors[argument] = dense_descriptor(copy.box, copy.after.data());
    descriptors[argument].checker = &checkers.emplace_back(cursor, argument, uses_[argument], copy);
  }

  const std::vector<Subdomain>& subdomains = loop_.split->subdomains;
  run(descriptors, [&](const Point4& point) {
    cursor.point = point;
    while (!subdomains[cursor.part].primary || !holds(subdomains[cursor.part].owned, point))
      cursor.part = (cursor.part + 1) % subdomains.size();
  });
}

void SerialCheck::compare() const {
  for (std::size_t argument = 0; argument < uses_.size(); ++argument) {
    if (!uses_[argument].writes) continue;
    const ArrayStorage& array = *uses_[argument].array;
    const Box4& box = array.split->box;
    const HostCopy& copy = copies_.at(&array);
    const Bytes values = read_whole(array);
    const double tolerance = tolerance_of(array, copy.after);
    loop_.split->machine.together([&] {
      for (Index flat_index = 0; flat_index < box.size(); ++flat_index) {
        const Point4 point = point_at(box, flat_index);
        const auto parallel = element_at(array, values, box, point);
        const auto serial = element_at(array, copy.after, copy.box, point);
        if (std::ranges::equal(parallel, serial)) continue;
        if (is_real(array.element) && (std::fabs(real_of(parallel) - real_of(serial)) <= tolerance ||
                                       (std::isnan(real_of(parallel)) && std::isnan(real_of(serial))))) {
          continue;
        }
        throw TaskFailed(
            fmt::format("checking a loop: element {} of argument {} is {}, but {} when the loop runs serially, "
                        "backwards where it has no order; if its "
                        "points depend "
                        "on each other, say so with `across`",
                        array.split->text_of(point), argument + 1, text_of(array.element, parallel),
                        text_of(array.element, serial)));
      }
    });
  }
}

}  // namespace yoke::grid::detail
