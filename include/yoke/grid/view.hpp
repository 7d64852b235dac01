#pragma once

#include <concepts>
#include <cstddef>

#include "yoke/anywhere.hpp"
#include "yoke/grid/box.hpp"

namespace yoke::grid {

/// Says which rows of an array to prefetch, relative to the loop's position; see `read(array).prefetched()`.
///
/// A row runs along the last axis, and a plane spans the last two.
struct Prefetch {
  /// How many planes ahead of the loop to fetch. For a stencil, give its radius across the planes.
  Index planes_ahead = 0;
  /// When the array is finer than the loop, as in multigrid, set `rows` and `planes` to the ratio.
  Index rows = 1;
  Index planes = 1;
};

namespace detail {

/// The interface through which a `View` reports each access while a loop is being checked.
class AccessChecker {
 public:
  virtual void check(const Point4& point) const = 0;

 protected:
  ~AccessChecker() = default;
};

/// Describes where one part of an array is in memory. The element of a point is at `data`, plus `offset` and the dot
/// product of the point with `strides`, all counted in elements.
struct ArrayDescriptor {
  std::byte* data = nullptr;
  Index offset = 0;
  Point4 strides{};
  const AccessChecker* checker = nullptr;
  // A `View` does not use the rest.
  Index element_bytes = 0;
  Box4 held{};                   ///< The points that the part stores.
  Prefetch prefetch{.rows = 0};  ///< Zero rows means no prefetching.
};

}  // namespace detail

/// The parameter that a loop's body receives for an array. It does not own the elements.
///
/// It takes the global indices of the whole array, but can reach only the elements that the device owns and their
/// shadows. Indices are not checked unless the loop is; see `Loop::checked`.
template <class T, std::size_t N>
class View {
 public:
  YOKE_ANYWHERE explicit View(const detail::ArrayDescriptor& descriptor)
      : data_(reinterpret_cast<T*>(descriptor.data)),
        offset_(descriptor.offset),
        strides_(detail::unpadded<N>(descriptor.strides)),
        checker_(descriptor.checker) {}

  template <std::integral... Indices>
  YOKE_ANYWHERE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == N, "an array takes one index for each of its axes");
    return (*this)[{static_cast<Index>(indices)...}];
  }

  YOKE_ANYWHERE T& operator[](const Point<N>& point) const {
#ifndef __CUDA_ARCH__
    if (checker_) checker_->check(detail::padded(point));  // vectorised loops compile this out
#endif
    Index element = offset_ + point[N - 1];
    if constexpr (N > 1) element += point[N - 2] * strides_[N - 2];
    if constexpr (N > 2) element += point[N - 3] * strides_[N - 3];
    if constexpr (N > 3) element += point[N - 4] * strides_[N - 4];
    return data_[element];
  }

 private:
  T* data_;
  Index offset_;
  Point<N> strides_;
  const detail::AccessChecker* checker_;
};

}  // namespace yoke::grid
