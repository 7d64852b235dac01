#pragma once

// Finds where an alignment ends and walks back from there, computing again only the tiles that it needs.

#include "kernels/path.hpp"
#include "kernels/sweep.hpp"

namespace yoke::align::kernels {

class Traceback {
 public:
  Traceback(const Rules& rules, Sweeper& sweeper, Arena& arena);

  static std::size_t scratch_bytes(const StripLayout& layout);

  /// Replaces `end` by any possible end in the checkpoints' region that has `score` and beats it.
  void locate(std::int32_t score, const Checkpoints& checkpoints, Arena arena, End& end);
  /// Walks `path` until it ends or leaves the checkpoints' region.
  void follow(const Checkpoints& checkpoints, Arena arena, Path& path);

 private:
  /// The part of `tile` in which `score` was seen; without strips if there is none.
  Region reach_of(std::int32_t score, const Checkpoints& checkpoints, const Region& tile) const;
  void record(const Region& leaf, const Checkpoints& from, std::int32_t sought);
  const std::byte* recorded_block(std::size_t block) const;
  void locate_in_record(std::int32_t score, End& end) const;
  void locate_in_lane(std::int32_t score, std::size_t block, IndexRange rows, End& end) const;
  void follow_record(Path& path) const;

  const Rules& rules_;
  Sweeper& sweeper_;
  const Geometry& geometry_;
  std::byte* record_;
  std::size_t recorded_strip_ = 0;
  IndexRange recorded_blocks_;
};

}  // namespace yoke::align::kernels
