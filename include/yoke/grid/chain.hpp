#pragma once

#include <cstring>
#include <vector>

#include "yoke/grid/loop.hpp"

namespace yoke::grid {

/// A sequence of loops and shadow renewals that may be fused into one pass through memory.
///
/// The results are those of running the steps in turn. On a machine that is one CPU device, the chain cuts the arrays
/// into slabs along their first axis, and takes each slab through as many steps as it can while it is in the cache. On
/// any other machine, and if a loop is ordered or checked, the steps do run in turn.
///
/// So the loops must be right for any cut of that axis, as they must be on several devices.
class LoopChain {
 public:
  /// `slab_bytes` is about how much of its largest array a step takes at a time, for each thread. It takes at least a
  /// plane.
  explicit LoopChain(std::size_t slab_bytes = 64 << 10) : slab_bytes_(slab_bytes) {}

  /// Appends what `loop.run(body, arguments...)` would do. The body is copied now, so it cannot use the result of an
  /// earlier step's reduction. A reduction's variable must live until `run` returns.
  template <std::size_t N, class Body, class... Arguments>
  void add(const Loop<N>& loop, const Body& body, const Arguments&... arguments) {
    add_slots(loop, std::index_sequence_for<Arguments...>(), body, arguments...);
  }

  /// Appends what `array.renew_shadows()` would do.
  template <class T, std::size_t N>
  void renew_shadows(const Array<T, N>& array) {
    steps_.push_back({.renewed = array.erased()});
  }

  /// Starts all steps, and throws what they would. It waits for them if any has a reduction. A chain may be run many
  /// times.
  void run() const { detail::run(steps_, slab_bytes_); }

 private:
  template <std::size_t N, std::size_t... Position, class Body, class... Arguments>
  void add_slots(const Loop<N>& loop, std::index_sequence<Position...> /*positions*/, const Body& body,
                 const Arguments&... arguments) {
    static_assert((Loop<N>::template location_fits<Arguments>() && ...),
                  "a location needs as many indices as the loop has axes");
    const auto finish = [box = loop.options_.box, arguments...](const std::byte* bytes) {
      detail::ReductionRecord<detail::Slot<Position, Arguments>...> record;
      std::memcpy(&record, bytes, sizeof record);
      (detail::Slot<Position, Arguments>::finish(arguments, box,
                                                 record.template of<detail::Slot<Position, Arguments>>().data()),
       ...);
    };
    steps_.push_back({loop.options_,
                      detail::program_of<detail::LastAxes<N>, detail::Slot<Position, Arguments>...>(body, arguments...),
                      nullptr, finish});
  }

  std::size_t slab_bytes_;
  std::vector<detail::ChainStep> steps_;
};

}  // namespace yoke::grid
