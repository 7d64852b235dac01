#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "yoke/grid/detail/storage.hpp"
#include "yoke/grid/layout.hpp"

namespace yoke::grid {

/// Describes an array's shadows, also called halos or ghost cells: copies of its neighbours' elements that each device
/// keeps around its own.
template <std::size_t N>
struct Shadows {
  /// How many elements deep the shadows are on each axis, on both sides.
  Point<N> width{};
  /// Whether the shadows include edges and corners, which lie outside a part along several axes at once.
  bool corners = false;
  /// On a periodic axis, indices beyond one end refer to the elements at the other end. On any other axis, such indices
  /// are invalid.
  std::array<bool, N> periodic{};
};

/// One device's part of an array. Use it to pass the array's memory to a registered kernel.
template <Plain T, std::size_t N>
struct Part {
  Device device;
  Buffer<T> buffer;  ///< The elements of `held`, in row-major order.
  Box<N> owned;      ///< The points that the layout assigns to this device.
  Box<N> held;       ///< `owned` together with its shadows.
};

/// An N-dimensional array whose elements are distributed over devices by a `Layout`.
///
/// An `Array` is a handle: its copies refer to the same elements, and `const` does not protect them. The elements stay
/// on the devices until the host reads them. All ranks must make each call, unless it is marked as local.
///
/// Calls take effect in the order in which they are made, and most return before the devices have finished. A device's
/// failure may therefore be reported only by a later `read`, `wait` or reduction.
template <Plain T, std::size_t N>
class Array {
 public:
  /// Allocates an array filled with zeros. Throws `OutOfMemory` on every rank if any device cannot hold its part.
  explicit Array(const Layout<N>& layout, const Shadows<N>& shadows = {})
      : layout_(layout),
        shadows_(shadows),
        storage_(detail::allocate(layout.erased(), detail::element_of<T>,
                                  {detail::padded(shadows.width), shadows.corners, detail::padded(shadows.periodic)})) {
  }

  const Layout<N>& layout() const { return layout_; }
  Box<N> box() const { return layout_.box(); }

  /// Returns the parts on this rank's devices, leaving out those that hold no element. This call is local.
  std::vector<Part<T, N>> parts() const {
    std::vector<Part<T, N>> typed;
    for (const detail::ErasedPart& part : detail::parts_of(*storage_)) {
      typed.push_back(
          {part.device, Buffer<T>(part.bytes), detail::unpadded<N>(part.owned), detail::unpadded<N>(part.held)});
    }
    return typed;
  }

  /// Updates every shadow element from the device that owns it (a halo exchange).
  void renew_shadows() const {
    begin_renewal();
    end_renewal();
  }
  /// These two split `renew_shadows` in halves, so that loops can run during the exchange. The shadows receive the
  /// values that the elements had at `begin_renewal`, and must not be read before `end_renewal`. Both throw
  /// `InvalidOperation` unless the calls alternate.
  void begin_renewal() const { detail::begin_renewal(*storage_); }
  void end_renewal() const { detail::end_renewal(*storage_); }

  /// Copies `values` into those elements of `box` that this rank owns, and leaves the shadows unchanged. This call is
  /// local.
  ///
  /// `values` covers the whole box in row-major order, and may be freed as soon as the call returns. Throws
  /// `InvalidArgument` if its size is wrong, or if the box extends beyond the array.
  void write(const Box<N>& box, std::span<const T> values) const {
    detail::write(*storage_, detail::padded(box), std::as_bytes(values));
  }

  /// Returns the elements of `box` in row-major order, once earlier writes to them have completed.
  ///
  /// Every rank receives them, unless `rank` is given; the other ranks then get an empty vector. Throws
  /// `InvalidArgument` if the box extends beyond the array.
  std::vector<T> read(const Box<N>& box, std::optional<unsigned> rank = {}) const {
    yoke::detail::VectorStorage<std::vector<T>> values;
    detail::read(*storage_, detail::padded(box), rank, values);
    return std::move(values.elements);
  }
  /// Returns all elements, on every rank.
  std::vector<T> read() const { return read(box()); }

  /// Copies the elements of `source` into this array, and leaves the shadows unchanged. The layouts may differ, but
  /// this throws `InvalidArgument` unless both have the same extents and devices.
  void assign(const Array& source) const { detail::assign(*storage_, *source.storage_); }

  /// Returns a copy of this array on another layout. The copy has the same kind of shadows, and they are up to date.
  [[nodiscard]] Array redistributed(const Layout<N>& layout) const {
    Array moved(layout, shadows_);
    moved.assign(*this);
    moved.renew_shadows();
    return moved;
  }

  /// Waits until this rank's devices have completed all earlier writes to the array, and throws the error of any that
  /// failed. This call is local.
  void wait() const { detail::wait(*storage_); }

  /// Returns the untyped form, for the library's own use.
  const std::shared_ptr<detail::ArrayStorage>& erased() const { return storage_; }

 private:
  Layout<N> layout_;
  Shadows<N> shadows_;
  std::shared_ptr<detail::ArrayStorage> storage_;
};

}  // namespace yoke::grid
