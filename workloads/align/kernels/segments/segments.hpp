#pragma once

// Scores a short query in a long target on all lanes and threads, by cutting the target into segments.
//
// In local and infix mode, an optimal alignment spans a bounded part of the target, since its deletions cannot cost
// more than its matches earn. Neighbouring segments overlap by that span, so every optimal alignment lies within one of
// them. The first segment with the best score then holds the earliest end, and every optimal path to it.

#include <cstddef>

#include "kernels/lanes/lanes.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// Whether such a pair is scored sooner in segments, as one of so many `pairs` in a task with so many `threads`.
bool gains_by_segments(const Rules& rules, std::size_t query_length, std::size_t target_length, std::size_t pairs,
                       unsigned threads);

/// Sets the pair's score, and cuts its target down to the segment that holds its alignment.
void narrow_to_best_segment(const Rules& rules, LanePair& pair, Team& team);

/// What the segments of a task's pairs need, given the longest query and the longest target.
struct SegmentNeeds {
  SegmentNeeds(const Rules& rules, std::size_t query_length, std::size_t target_length);

  std::size_t scratch_bytes_per_thread = 0;
  unsigned useful_threads = 1;
};

}  // namespace yoke::align::kernels
