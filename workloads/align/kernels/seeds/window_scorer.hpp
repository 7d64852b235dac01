#pragma once

#include <functional>

#include "kernels/declarations.hpp"
#include "kernels/lanes/lanes.hpp"

namespace yoke::align::kernels {

/// Collects windows, and scores them in batches that fill the lanes.
class WindowScorer {
 public:
  using TakeWindow = std::function<void(const Window& window)>;

  WindowScorer(const Rules& rules, SequenceList queries, SequenceList targets, std::size_t longest_query, Team& team,
               Arena& arena, TakeWindow take);

  static std::size_t scratch_bytes(const Rules& rules, std::size_t longest_query);
  /// Returns the length of the longest window that it accepts.
  std::size_t max_length() const { return max_length_; }

  /// Queues a window, which `take` later gets with its score. A score below `min_score` may be too low.
  void add(const Window& window, std::int32_t min_score);
  void finish();

 private:
  const Rules& rules_;
  SequenceList queries_;
  SequenceList targets_;
  std::size_t max_length_;
  Team& team_;
  TakeWindow take_;
  Window* windows_;
  LanePair* pairs_;
  std::span<std::byte> batch_memory_;
  std::size_t size_ = 0;
};

}  // namespace yoke::align::kernels
