#include "kernels/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"

namespace yoke::align::kernels {

void check_code(unsigned code) {
  if (code >= code_count) throw InvalidArgument(fmt::format("{} is no residue's code", code));
}

Rules::Rules(const Model& model)
    : scratch_goal_bytes(model.scratch_goal_bytes),
      mode(static_cast<Mode>(model.mode)),
      open(model.gap_open),
      extend(model.gap_extend) {
  if (model.mode < 0 || model.mode > static_cast<int>(Mode::infix)) {
    throw InvalidArgument(fmt::format("there is no mode {}", model.mode));
  }
  for (std::size_t query = 0; query < code_count; ++query) {
    for (std::size_t target = 0; target < code_count; ++target) {
      const std::int32_t score = model.scores[query][target];
      scores[query][target] = score;
      byte_scores[query][target] = static_cast<std::int8_t>(score);
      lowest = std::min(lowest, score);
      highest = std::max(highest, score);
      const std::int32_t by_comparison = model.scores[0][query == target ? 0 : 1];
      is_match_mismatch = is_match_mismatch && score == by_comparison;
      if (std::max(query, target) < base_count && score != by_comparison) bases_are_match_mismatch = false;
      has_neutral_code =
          has_neutral_code && score == (query == neutral_code || target == neutral_code ? 0 : by_comparison);
    }
  }
  is_match_mismatch = is_match_mismatch && mismatch() <= 0;
  has_neutral_code = has_neutral_code && mismatch() <= 0;
  bases_are_match_mismatch = bases_are_match_mismatch && mismatch() <= 0 && match() == highest;
  if (extend < 0 || extend > open || std::max(open, highest) > max_scoring_value || lowest < -max_scoring_value) {
    throw InvalidArgument(
        fmt::format("scores from {} to {} with gap costs {}/{} are out of range", lowest, highest, open, extend));
  }
}

Rules Rules::transposed() const {
  Rules result = *this;
  for (std::size_t query = 0; query < code_count; ++query) {
    for (std::size_t target = 0; target < code_count; ++target) {
      result.scores[query][target] = scores[target][query];
      result.byte_scores[query][target] = byte_scores[target][query];
    }
  }
  return result;
}

std::int64_t Rules::cell_bound(std::size_t query_length, std::size_t target_length) const {
  const std::int64_t best = highest * static_cast<std::int64_t>(std::min(query_length, target_length));
  std::int64_t worst = 0;  // the highest cost of reaching a cell by gaps alone
  if (mode == Mode::global) worst = gap_cost(query_length) + gap_cost(target_length);
  if (mode == Mode::infix) worst = gap_cost(query_length);
  if (mode == Mode::semiglobal) worst = gap_cost(std::min(query_length, target_length));
  return std::max(best, worst + undershoot());
}

}  // namespace yoke::align::kernels
