#pragma once

#include "kernels/traceback_path.hpp"
#include "kernels/wavefront/sweep.hpp"

namespace yoke::align::kernels {

/// The traceback of the wavefront kernel. It finds where an alignment ends and traces back from there, recomputing from
/// checkpoints only the tiles that it needs.
class Traceback {
 public:
  Traceback(const Rules& rules, Sweeper& sweeper, Arena& arena);

  static std::size_t scratch_bytes(const StripLayout& layout);

  /// Searches the checkpoints' region for possible ends that have `score`, and replaces `end` by any that beats it.
  void locate(std::int32_t score, const Checkpoints& checkpoints, Arena arena, EndCell& end);
  /// Traces `path` back until it is complete or leaves the checkpoints' region.
  void follow(const Checkpoints& checkpoints, Arena arena, TracebackPath& path);

 private:
  void locate_in_tile(std::int32_t score, const Checkpoints& checkpoints, const Region& tile, Arena arena,
                      EndCell& end);
  /// Returns `tile` down to the last strip whose peak is `score`. The result has no strips if there is no such strip.
  Region part_with_score(std::int32_t score, const Checkpoints& checkpoints, const Region& tile) const;
  void record(const Region& leaf, const Checkpoints& from, std::int32_t sought);
  const std::byte* recorded_block(std::size_t block) const;
  void locate_in_record(std::int32_t score, EndCell& end) const;
  void locate_in_lane(std::int32_t score, std::size_t block, IndexRange rows, EndCell& end) const;
  void follow_record(TracebackPath& path) const;

  const Rules& rules_;
  Sweeper& sweeper_;
  const Band& band_;
  const StripGeometry& geometry_;
  std::byte* record_;
  std::size_t recorded_strip_ = 0;
  IndexRange recorded_blocks_;
};

}  // namespace yoke::align::kernels
