#include "kernels/seeds/window_scorer.hpp"

#include <utility>

#include "kernels/batch.hpp"
#include "kernels/lanes/lane_batcher.hpp"

namespace yoke::align::kernels {
namespace {

constexpr std::size_t windows_per_batch = 2048;

constexpr std::size_t max_window_length(std::size_t longest_query) { return 3 * longest_query + 1024; }

std::size_t window_batch_bytes(const Rules& rules, std::size_t longest_query) {
  return score_batch_scratch_bytes(rules, {windows_per_batch, {{longest_query, max_window_length(longest_query)}}});
}

}  // namespace

WindowScorer::WindowScorer(const Rules& rules, SequenceList queries, SequenceList targets, std::size_t longest_query,
                           Team& team, Arena& arena, TakeWindow take)
    : rules_(rules),
      queries_(queries),
      targets_(targets),
      max_length_(max_window_length(longest_query)),
      team_(team),
      take_(std::move(take)),
      windows_(arena.take<Window>(windows_per_batch)),
      pairs_(arena.take<LanePair>(windows_per_batch)),
      batch_memory_(arena.take(window_batch_bytes(rules, longest_query)), window_batch_bytes(rules, longest_query)) {}

std::size_t WindowScorer::scratch_bytes(const Rules& rules, std::size_t longest_query) {
  return windows_per_batch * (sizeof(Window) + sizeof(LanePair)) +
         Arena::footprint(window_batch_bytes(rules, longest_query));
}

void WindowScorer::add(const Window& window, std::int32_t min_score) {
  windows_[size_] = window;
  pairs_[size_] = {.query = queries_[window.query],
                   .target = targets_[window.target].subspan(window.begin, window.end - window.begin),
                   .index = size_,
                   .threshold = {min_score}};
  if (++size_ == windows_per_batch) finish();
}

void WindowScorer::finish() {
  const std::span<LanePair> pairs(pairs_, std::exchange(size_, 0));
  sort_for_lanes(rules_, pairs, team_);
  score_batch(rules_, pairs, team_, Arena(batch_memory_));
  for (const LanePair& pair : pairs) {
    windows_[pair.index].score = pair.score;
    take_(windows_[pair.index]);
  }
}

}  // namespace yoke::align::kernels
