#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "yoke/grid/detail/storage.hpp"
#include "yoke/grid/layout.hpp"

namespace yoke::grid {

/// Copies of the neighbours' elements, which each device keeps around its own.
template <std::size_t N>
struct Shadows {
  Point<N> width{};
  /// Also the elements that lie off a part along several axes at once.
  bool corners = false;
  /// On these axes, indices beyond one end stand for those at the other. On the rest, there are no such indices.
  std::array<bool, N> periodic{};
};

/// One device's part of an array, for registered kernels.
template <Plain T, std::size_t N>
struct Part {
  Device device;
  Buffer<T> buffer;  ///< The elements of `held`, in C's order.
  Box<N> owned;
  Box<N> held;  ///< `owned` and its shadows.
};

/// Elements that stay on the devices of a layout until the host asks. Copies refer to the same elements.
///
/// Calls take effect in their order, and most return before the devices are done. So a failure of a device may show
/// only at a later `read`, `wait` or reduction.
template <Plain T, std::size_t N>
class Array {
 public:
  /// All zero bits. Throws `OutOfMemory`, on every rank, if any device has no room.
  explicit Array(const Layout<N>& layout, const Shadows<N>& shadows = {})
      : layout_(layout),
        shadows_(shadows),
        storage_(detail::allocate(layout.erased(), detail::element_of<T>,
                                  {detail::padded(shadows.width), shadows.corners, detail::padded(shadows.periodic)})) {
  }

  const Layout<N>& layout() const { return layout_; }
  Box<N> box() const { return layout_.box(); }

  /// This rank's parts that hold anything. Local.
  std::vector<Part<T, N>> parts() const {
    std::vector<Part<T, N>> typed;
    for (const detail::ErasedPart& part : detail::parts_of(*storage_)) {
      typed.push_back(
          {part.device, Buffer<T>(part.bytes), detail::unpadded<N>(part.owned), detail::unpadded<N>(part.held)});
    }
    return typed;
  }

  /// Gives the shadows their owners' values.
  void renew_shadows() const {
    begin_renewal();
    end_renewal();
  }
  /// The two halves of that. The shadows get the values of the first call, and must not be read before the second.
  void begin_renewal() const { detail::begin_renewal(*storage_); }
  void end_renewal() const { detail::end_renewal(*storage_); }

  /// Sets those elements of `box` that this rank owns, but no shadows. `values` has all of the box, in C's order.
  /// Local.
  void write(const Box<N>& box, std::span<const T> values) const {
    detail::write(*storage_, detail::padded(box), std::as_bytes(values));
  }

  /// The elements of `box`, in C's order. Given a rank, only that one gets them, and the others an empty vector.
  std::vector<T> read(const Box<N>& box, std::optional<unsigned> rank = {}) const {
    yoke::detail::VectorStorage<std::vector<T>> values;
    detail::read(*storage_, detail::padded(box), rank, values);
    return std::move(values.elements);
  }
  std::vector<T> read() const { return read(box()); }

  /// Takes the elements of an array of the same extents, on any layout over the same devices. Shadows are left alone.
  void assign(const Array& source) const { detail::assign(*storage_, *source.storage_); }

  /// The same elements on another layout, with renewed shadows of the same kind.
  [[nodiscard]] Array redistributed(const Layout<N>& layout) const {
    Array moved(layout, shadows_);
    moved.assign(*this);
    moved.renew_shadows();
    return moved;
  }

  /// Waits until this rank's devices have written what they were told to, and throws if one failed. Local.
  void wait() const { detail::wait(*storage_); }

  const std::shared_ptr<detail::ArrayStorage>& erased() const { return storage_; }

 private:
  Layout<N> layout_;
  Shadows<N> shadows_;
  std::shared_ptr<detail::ArrayStorage> storage_;
};

}  // namespace yoke::grid
