#pragma once

#include <concepts>
#include <cstddef>

#include "yoke/anywhere.hpp"
#include "yoke/grid/box.hpp"

namespace yoke::grid {

/// Which of an array's elements a loop is about to be the first to touch.
struct Prefetch {
  Index planes_ahead = 0;  ///< Of a stencil, its reach along the axis before the rows.
  // How many of the array's rows and planes each of the loop's stands for.
  Index rows = 1;
  Index planes = 1;
};

namespace detail {

/// Sees each access of a loop that is being checked.
class AccessChecker {
 public:
  virtual void check(const Point4& point) const = 0;

 protected:
  ~AccessChecker() = default;
};

/// Where a part's elements lie: a point's is `data[offset + point * strides]`.
struct ArrayDescriptor {
  std::byte* data = nullptr;
  Index offset = 0;
  Point4 strides{};
  const AccessChecker* checker = nullptr;
  // Only the library reads these.
  Index element_bytes = 0;
  Index first_column = 0;
  Prefetch prefetch{.rows = 0};
};

}  // namespace detail

/// What a loop's body gets for an array. It takes the indices of the whole array, and reaches the elements that the
/// device owns and their shadows.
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
    if (checker_) checker_->check(detail::padded(point));  // vectorised loops know that there is none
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
