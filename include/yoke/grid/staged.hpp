#pragma once

#include <type_traits>
#include <utility>

#include "yoke/grid/loop.hpp"

namespace yoke::grid {

/// The partial results that the first stage of a `staged` body passes to the second.
template <class T, Index Stride>
class Partials {
 public:
  YOKE_ANYWHERE explicit Partials(T* own) : own_(own) {}

  /// Returns number `value` of the point that is `offset` further along the last axis. The first stage may use only
  /// the offset 0, and the second -1, 0 and 1.
  YOKE_ANYWHERE T& operator()(Index offset, Index value) const { return own_[value * Stride + offset]; }

 private:
  T* own_;
};

namespace detail {

template <std::size_t>
using IndexOfAxis = Index;

/// Two stages as one body. `Outer` numbers the axes before the last.
template <class T, Index Values, class First, class Second, std::size_t... Outer>
struct Stages {
  /// Runs one point by itself, with the first stage of both its neighbours.
  template <class... Views>
  void operator()(IndexOfAxis<Outer>... outer, Index last, Views... views) const {
    std::array<T, 3 * Values> partials;
    for (Index near = 0; near < 3; ++near) first(outer..., last + near - 1, Partials<T, 3>(&partials[near]), views...);
    second(outer..., last, Partials<T, 3>(&partials[1]), views...);
  }

  /// Runs the points from `begin` to `end` of a row, in blocks whose partial results stay in L1.
  /// `run(body, begin, end, is_first_pass)` must run a body on a range of that row.
  template <class Run>
  void run_row(Index begin, Index end, const Run& run) const {
    alignas(64) std::array<T, Values * stride> partials;
    for (Index start = begin; start < end; start += block_points) {
      const Index stop = std::min(start + block_points, end);
      const OnBlock<First> first_on_block{first, partials.data(), start - margin};
      // The neighbours at both ends run by themselves, so that the vectors between them stay aligned.
      for (Index part = 0; part < 3; ++part) {
        const std::array cuts{start - 1, start, stop, stop + 1};
        run(first_on_block, cuts[part], cuts[part + 1], part == 1);
      }
      run(OnBlock<Second>{second, partials.data(), start - margin}, start, stop, false);
    }
  }

  static constexpr bool is_staged = true;
  static constexpr Index block_points = 256;
  static constexpr Index margin = 16;
  static constexpr Index stride = block_points + 2 * margin;

  template <class Stage>
  struct OnBlock {
    template <class... Views>
    void operator()(IndexOfAxis<Outer>... outer, Index last, Views... views) const {
      stage(outer..., last, Partials<T, stride>(partials + (last - origin)), views...);
    }

    Stage stage;
    T* partials;
    Index origin;
  };

  First first;
  Second second;
};

template <class T, Index Values, class First, class Second, std::size_t... Outer>
auto stages_of(const First& first, const Second& second, std::index_sequence<Outer...> /*axes*/) {
  return Stages<T, Values, First, Second, Outer...>{first, second};
}

#if defined(__CUDACC__) || defined(YOKE_EMULATED_CUDA)
/// A GPU's thread has one point, so it runs the first stage three times.
template <class T, Index Values, class First, class Second, std::size_t... Outer>
struct StagesOnGpu {
  template <class... Views>
  __device__ void operator()(IndexOfAxis<Outer>... outer, Index last, Views... views) const {
    std::array<T, 3 * Values> partials;
#pragma unroll
    for (Index near = 0; near < 3; ++near) first(outer..., last + near - 1, Partials<T, 3>(&partials[near]), views...);
    second(outer..., last, Partials<T, 3>(&partials[1]), views...);
  }

  First first;
  Second second;
};

template <class T, Index Values, class FirstOnCpu, class FirstOnGpu, class SecondOnCpu, class SecondOnGpu,
          std::size_t... Outer>
auto stages_of(const Bodies<FirstOnCpu, FirstOnGpu>& first, const Bodies<SecondOnCpu, SecondOnGpu>& second,
               std::index_sequence<Outer...> axes) {
  return make_bodies(stages_of<T, Values>(first.on_cpu, second.on_cpu, axes),
                     StagesOnGpu<T, Values, FirstOnGpu, SecondOnGpu, Outer...>{first.on_gpu, second.on_gpu});
}
#endif

}  // namespace detail

/// Joins two bodies into one for a loop of `N` axes, so that neighbours along the last axis can share partial results.
///
/// Each body takes a `Partials` after its indices. `first` sets `Values` numbers for its point, and writes no array. It
/// also runs for the points just beyond both ends of each row. `second` then reads the numbers of its own point and of
/// its two neighbours. The loop must have no reductions.
template <std::size_t N, class T, Index Values, class First, class Second>
auto staged(const First& first, const Second& second) {
  return detail::stages_of<T, Values>(first, second, std::make_index_sequence<N - 1>());
}

}  // namespace yoke::grid
