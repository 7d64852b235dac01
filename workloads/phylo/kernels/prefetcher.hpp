#pragma once

// Software prefetching for resident partials. They outgrow the caches, and a step reads too little of each buffer for
// the hardware prefetcher to start in time.

#include <algorithm>
#include <span>

#include "kernels/execution.hpp"

namespace yoke::phylo::kernels {

/// Two buffers of a later step, which a kernel prefetches a few lines at a time while it computes.
template <class Real>
struct PrefetchList {
  const Real* destination;
  const Real* source;
};

/// Chooses what to prefetch while a tile's steps run. It stays three multiplying steps ahead, and after the last one
/// continues with the first steps of the next tile.
template <class Real>
class Prefetcher {
 public:
  Prefetcher(const Execution& execution, const TileView<Real>& tile, std::size_t index)
      : steps_(execution.steps, execution.step_count),
        tile_(tile),
        is_resident_(execution.resident),
        prefetches_partials_(execution.resident && execution.shape.states == 4 && index + 1 < execution.shape.tiles &&
                             !steps_.empty()) {
    for (int step = 1; prefetches_partials_ && step < 3; ++step) advance();
  }

  /// Call this before each step. It prefetches scale factors and tips' codes itself, and returns the larger buffers for
  /// the step's kernel to prefetch.
  PrefetchList<Real> before(std::size_t number) {
    if (is_resident_ && number + 4 < steps_.size()) prefetch_factors(steps_[number + 4]);
    PrefetchList<Real> prefetch{tile_.work_partials, tile_.work_partials};
    if (!prefetches_partials_ || !multiplies(steps_[number])) return prefetch;
    advance();
    const Step& step = steps_[ahead_];
    const auto buffer = [&](std::uint32_t node) {
      return tile_.partials(node) + tiles_ahead_ * tile_.shape.partials_size();
    };
    if (step.action == Action::combine && is_stored(step.destination)) prefetch.destination = buffer(step.destination);
    for (const std::uint32_t node : {step.first.node, step.second.node}) {
      if (tile_.is_tip(node)) {
        __builtin_prefetch(tile_.codes(node) + tiles_ahead_ * tile_.shape.tile_data_bytes());
      } else if (is_stored(node) && (ahead_ == 0 || node != steps_[ahead_ - 1].destination)) {
        prefetch.source = buffer(node);
      }
    }
    return prefetch;
  }

 private:
  static bool multiplies(const Step& step) { return step.first.node != none; }

  bool is_stored(std::uint32_t node) const { return node - tile_.shape.tips < tile_.shape.partials; }

  void advance() {
    do {
      if (ahead_ + 1 < steps_.size()) {
        ++ahead_;
      } else if (tiles_ahead_ == 0) {
        ahead_ = 0;
        tiles_ahead_ = 1;
      } else {
        return;
      }
    } while (!multiplies(steps_[ahead_]));
  }

  void prefetch_factors(const Step& step) const {
    const std::uint32_t scale = step.scale_write != none ? step.scale_write : step.scale_read;
    for (std::size_t i = 0; scale != none && i < tile_patterns; i += 64 / sizeof(Real)) {
      __builtin_prefetch(tile_.scale(scale) + i);
    }
  }

  std::span<const Step> steps_;
  const TileView<Real>& tile_;
  bool is_resident_;
  bool prefetches_partials_;
  std::size_t ahead_ = 0;        ///< The step whose buffers are being prefetched.
  std::size_t tiles_ahead_ = 0;  ///< 1 if that step is on the next tile, and otherwise 0.
};

}  // namespace yoke::phylo::kernels
