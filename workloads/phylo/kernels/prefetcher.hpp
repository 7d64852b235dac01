#pragma once

// Software prefetching for resident partials and large trees. They outgrow the caches, and a step reads too little of
// each buffer for the hardware prefetcher to start in time.

#include <array>
#include <span>

#include "kernels/execution.hpp"

namespace yoke::phylo::kernels {

/// Chooses what to prefetch while a tile's steps run. After the last step it continues with the next tile.
///
/// Its functions are always inlined, because GCC drops a call that does nothing but prefetch.
template <class Real>
class Prefetcher {
 public:
  Prefetcher(const Execution& execution, const TileView<Real>& tile, std::size_t index)
      : steps_(execution.steps, execution.step_count),
        tile_(tile),
        prefetches_matrices_(tile.shape.states == 4 &&
                             execution.step_count * tile.matrix_size * sizeof(Real) > cached_bytes) {
    if (execution.resident) {
      end_ = steps_.size() * (index + 1 < execution.shape.tiles ? 2 : 1);
    } else if (prefetches_matrices_) {
      end_ = steps_.size();
    }
  }

  /// Call this before each step. It prefetches scale factors and tips' codes itself. It returns a buffer of partials
  /// for the step's kernel to prefetch a few lines at a time while it computes, or null.
  [[gnu::always_inline]] const Real* before(std::size_t number) {
    if (number + distance < end_) look_at(number + distance);
    return taken_ == added_ ? nullptr : queue_[taken_++ % queue_.size()];
  }

 private:
  static constexpr std::size_t distance = 3;
  static constexpr std::size_t cached_bytes = 256 << 10;

  [[gnu::always_inline]] void look_at(std::size_t number) {
    const std::size_t tiles_ahead = number < steps_.size() ? 0 : 1;
    const Step& step = steps_[number - tiles_ahead * steps_.size()];
    const auto add_if_stored = [&](std::uint32_t node) {
      if (node - tile_.shape.tips >= tile_.shape.partials || node == last_written_) return;
      taken_ += added_ - taken_ == queue_.size() ? 1 : 0;
      queue_[added_++ % queue_.size()] = tile_.partials(node) + tiles_ahead * tile_.partials_size;
    };
    for (const std::uint32_t node : {step.first.node, step.second.node}) {
      tile_.is_tip(node) ? __builtin_prefetch(tile_.codes(node) + tiles_ahead * tile_.shape.tile_data_bytes())
                         : add_if_stored(node);
    }
    if (step.action == Action::combine || step.action == Action::propagate_down) {
      add_if_stored(step.destination);
      last_written_ = step.destination;
    }
    for (const std::uint32_t matrix : {step.first.matrix, step.second.matrix, step.derivative_matrix}) {
      if (!prefetches_matrices_ || matrix == none) continue;
      for (std::size_t i = 0; i < tile_.matrix_size; i += 64 / sizeof(Real))
        __builtin_prefetch(tile_.matrix(matrix, 0) + i);
    }
    const std::uint32_t scale = step.scale_write != none ? step.scale_write : step.scale_read;
    if (scale == none) return;
    const Exponent* factors = tile_.scale(scale) + tiles_ahead * tile_.shape.scale_size();
    for (std::size_t i = 0; i < tile_patterns; i += 64 / sizeof(Exponent)) __builtin_prefetch(factors + i);
  }

  std::span<const Step> steps_;
  const TileView<Real>& tile_;
  bool prefetches_matrices_;
  std::size_t end_ = 0;  ///< The number of steps to prefetch for, on this tile and the next.
  std::uint32_t last_written_ = none;
  /// A ring of the buffers that are still to be prefetched. When it is full, the oldest is dropped.
  std::array<const Real*, 4> queue_{};
  std::size_t added_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace yoke::phylo::kernels
