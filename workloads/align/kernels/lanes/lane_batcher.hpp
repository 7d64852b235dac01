#pragma once

#include <functional>
#include <span>

#include "kernels/lanes/lanes.hpp"
#include "kernels/wavefront/wavefront.hpp"

namespace yoke::align::kernels {

/// Groups pairs into batches for the lanes kernel, and runs them. It decides which pairs share a vector, whether their
/// lanes have 8 or 16 bits, and which pairs are better left to the wavefront kernel.
class LaneBatcher {
 public:
  using TakeRecord = std::function<void(LanePair& pair, const LaneRecord& record)>;

  /// If the kernel records anything, `take_record` is called for each scored pair.
  LaneBatcher(const Rules& rules, const Team& team, Arena arena, Recording recording = Recording::nothing,
              TakeRecord take_record = nullptr);

  /// Scores the pairs that suit the lanes kernel. Moves the others to the front of `pairs`, and returns those.
  std::span<LanePair> run(std::span<LanePair> pairs) const;

 private:
  std::span<LanePair> run_with(const LaneKernel& kernel, std::span<LanePair> pairs) const;
  /// Returns the longest prefix of `pairs` that `kernel` can run as one batch.
  std::span<LanePair> compatible(const LaneKernel& kernel, std::span<LanePair> pairs) const;
  /// Returns how many pairs at the front of `batch` are so large that the other lanes would idle waiting for them.
  std::size_t outliers(std::size_t lanes, std::span<const LanePair> batch) const;
  void run_batch(const LaneKernel& kernel, std::span<LanePair> batch) const;

  const Rules& rules_;
  LaneKernels kernels_;
  Wavefront wavefront_;
  const Team& team_;
  Arena arena_;
  Recording recording_;
  TakeRecord take_record_;
};

/// Sorts pairs so that neighbours fill a vector well: by query length and then by target length, longest first.
void sort_for_lanes(const Rules& rules, std::span<LanePair> pairs, const Team& team);

}  // namespace yoke::align::kernels
