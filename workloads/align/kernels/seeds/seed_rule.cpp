#include "kernels/seeds/seed_rule.hpp"

#include <algorithm>

namespace yoke::align::kernels {

bool SeedRule::applies_to(const Rules& rules) {
  const bool suits_mode = rules.mode == Mode::infix || (rules.mode == Mode::local && rules.match() > 0);
  return suits_mode && rules.bases_are_match_mismatch && rules.match() > rules.mismatch() && rules.extend > 0;
}

SeedRule::SeedRule(const Rules& rules, std::size_t length) : rules_(rules), length_(length) {
  const std::int32_t mismatch = rules.match() - rules.mismatch();
  const std::int32_t deletion = rules.open;
  // An insertion of two bases can break two seeds. It must hold the whole of any further seed, as a clipped end must.
  const std::int32_t shared_insertion = (rules.open + rules.extend) / 2 + rules.match();
  const std::int32_t skipped_base = rules.match() + (rules.mode == Mode::local ? 0 : rules.extend);
  seed_loss_ = std::min({mismatch, deletion, shared_insertion, static_cast<std::int32_t>(length) * skipped_base});
  for (std::size_t code = 0; code < code_count; ++code) best_scores_[code] = std::ranges::max(rules.scores[code]);
}

std::int64_t SeedRule::perfect_score(Codes query) const {
  std::int64_t score = 0;
  for (const Code code : query) score += best_scores_[code];
  return score;
}

}  // namespace yoke::align::kernels
