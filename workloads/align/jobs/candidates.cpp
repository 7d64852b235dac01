#include "jobs/candidates.hpp"

#include <algorithm>

namespace yoke::align {

Candidates::Candidates(std::size_t targets, std::optional<std::size_t> top, bool ties, std::int32_t min_score)
    : top_(top), ties_(ties), min_score_(min_score), kept_(top ? 0 : targets) {}

void Candidates::offer(std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates) {
    if (!top_) {
      kept_[candidate.target] = candidate;
    } else if (ties_ || kept_.size() < *top_ || candidate < kept_.front()) {
      keep_if_among_best(candidate);
    }
  }
}

void Candidates::keep_if_among_best(Candidate candidate) {
  if (kept_.size() < *top_) {
    kept_.push_back(candidate);
    return std::push_heap(kept_.begin(), kept_.end());
  }
  if (candidate < kept_.front()) {
    std::pop_heap(kept_.begin(), kept_.end());
    std::swap(candidate, kept_.back());
    std::push_heap(kept_.begin(), kept_.end());
  }
  if (!ties_) return;
  // `candidate` is now the one that is not among the best.
  if (!tied_.empty() && tied_.front().score < kept_.front().score) tied_.clear();
  if (candidate.score == kept_.front().score) tied_.push_back(candidate);
}

std::int32_t Candidates::cut() const {
  return kept_.size() == top_ ? std::max(min_score_, kept_.front().score) : min_score_;
}

std::vector<Candidate> Candidates::take() {
  kept_.insert(kept_.end(), tied_.begin(), tied_.end());
  if (top_) std::sort(kept_.begin(), kept_.end());
  return std::move(kept_);
}

}  // namespace yoke::align
