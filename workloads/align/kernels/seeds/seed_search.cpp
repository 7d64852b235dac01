#include "kernels/seeds/seed_search.hpp"

#include <algorithm>
#include <memory>

#include "kernels/cancellable.hpp"
#include "kernels/seeds/seed_attempt.hpp"
#include "kernels/seeds/seed_index.hpp"
#include "kernels/seeds/window_scorer.hpp"

namespace yoke::align::kernels {
namespace {

constexpr std::array<std::size_t, 6> seed_lengths{16, 12, 10, 8, 7, 6};
/// A query in a more common repeat would crowd the others out of the result.
constexpr std::size_t max_windows_of_a_query = 1024;

/// The state of one query's search.
struct QuerySearch {
  bool is_open = false;  // it is neither proven nor given up
  std::int64_t perfect_score = 0;
  std::int64_t covered_loss = -1;  // by earlier attempts
  std::optional<SeedAttempt> attempt;
  Window growing;  // the latest window of the attempt, which the next cluster may extend
  std::size_t windows = 0;
};

std::size_t longest_seeded(std::span<const SequenceRange> queries) {
  std::size_t longest = 0;
  for (const SequenceRange& query : queries) {
    if (query.length <= max_seeded_length) longest = std::max<std::size_t>(longest, query.length);
  }
  return longest;
}

class SeedSearch {
 public:
  SeedSearch(const Rules& rules, SequenceList queries, SequenceList targets, std::span<const Threshold> thresholds,
             Team& team, Arena arena, std::span<Window> windows)
      : queries_(queries),
        targets_(targets),
        thresholds_(thresholds),
        team_(team),
        searches_(arena.take<QuerySearch>(queries.size())),
        reached_(arena.take<std::int32_t>(2 * queries.size())),
        scorer_(rules, queries, targets, longest_seeded(queries.ranges), team, arena,
                [this](const Window& window) { keep(window); }),
        arena_(arena),
        result_(windows) {
    for (const std::size_t length : seed_lengths) seed_rules_.emplace_back(rules, length);
    cancellable_for(team, targets.size(),
                    [&](std::size_t i) { target_residues_ += static_cast<double>(targets[i].size()); });
    cancellable_fill(team, reached_, 2 * queries.size(), no_score);
    for (std::size_t query = 0; query < queries.size(); ++query) {
      team.throw_if_cancelled();
      const bool is_open = queries[query].size() <= max_seeded_length;
      std::construct_at(&searches_[query],
                        QuerySearch{is_open, is_open ? seed_rules_[0].perfect_score(queries[query]) : 0});
    }
  }

  std::size_t run() {
    for (std::size_t level = 0; level < seed_rules_.size(); ++level) {
      const std::size_t first_window = result_size_;
      end_attempts(first_window, make_attempts(level));
    }
    return result_size_;
  }

 private:
  Threshold threshold(std::size_t query) const { return thresholds_.empty() ? Threshold() : thresholds_[query]; }
  std::int32_t& reached(std::size_t query) const {
    return reached_[threshold(query).group < queries_.size() ? threshold(query).group : queries_.size() + query];
  }
  std::int32_t cut(std::size_t query) const { return threshold(query).cut(reached(query)); }

  SeedAttempt::Sizes sizes(std::size_t query, const SeedRule& rule) const {
    std::size_t seeds = 0;
    rule.for_each_seed(queries_[query], [&seeds](std::size_t /*offset*/, Word /*word*/) { ++seeds; });
    return {queries_[query].size(), seeds, target_residues_};
  }

  /// A query waits for the first level that is sure to prove it. If there is none, it hopes for a better alignment.
  std::optional<SeedAttempt> plan(std::size_t query, std::size_t level) const {
    const QuerySearch& search = searches_[query];
    const std::int64_t loss = std::max<std::int64_t>(search.perfect_score - cut(query), 0);
    for (const SeedRule& rule : std::span(seed_rules_).subspan(level)) {
      if (loss / rule.seed_loss() * rule.length() > queries_[query].size()) continue;
      const std::optional<SeedAttempt> sure = SeedAttempt::covering(rule, sizes(query, rule), loss);
      if (sure) return &rule == &seed_rules_[level] ? sure : std::nullopt;
    }
    const std::optional<SeedAttempt> hopeful =
        SeedAttempt::speculative(seed_rules_[level], sizes(query, seed_rules_[level]));
    return hopeful && hopeful->max_loss() > search.covered_loss ? hopeful : std::nullopt;
  }

  /// Makes the attempts of one level, in one pass over the targets. Returns whether that pass was complete.
  bool make_attempts(std::size_t level) {
    const SeedRule& rule = seed_rules_[level];
    std::size_t capacity = 0;
    double budget = 0;
    for (std::size_t query = 0; query < queries_.size(); ++query) {
      team_.throw_if_cancelled();
      QuerySearch& search = searches_[query];
      if (!search.is_open || !(search.attempt = plan(query, level))) continue;
      capacity += queries_[query].size() / rule.length();
      budget += search.attempt->budget();
    }
    if (capacity == 0 || (level > 0 && budget < SeedAttempt::stream_cost * target_residues_)) return false;

    Arena arena = arena_;
    SeedIndex index(rule, capacity, budget / SeedAttempt::match_cost, arena);
    for (std::uint32_t query = 0; query < queries_.size(); ++query) {
      team_.throw_if_cancelled();
      if (!searches_[query].attempt) continue;
      rule.for_each_seed(queries_[query], [&](std::size_t offset, Word word) {
        index.add({query, static_cast<std::uint32_t>(offset)}, word);
      });
    }
    return stream_targets(index);
  }

  bool stream_targets(SeedIndex& index) {
    std::uint32_t target = 0;
    std::uint64_t start = max_seeded_length;  // numbers the diagonals of all targets in a row, from above zero
    const SeedIndex::TakeMatch take = [&](SeedIndex::Seed seed, std::size_t position) {
      QuerySearch& search = searches_[seed.query];
      if (!charge(search, SeedAttempt::match_cost)) return false;
      if (search.attempt->completes_cluster(start + position - seed.offset))
        add_window(seed.query, target, static_cast<std::int64_t>(position) - seed.offset);
      return true;
    };
    bool is_complete = true;
    for (; target < targets_.size() && is_complete; start += targets_[target++].size())
      is_complete = index.find_matches(targets_[target], team_, take);
    cancellable_for(team_, queries_.size(), [&](std::size_t query) { close_window(searches_[query]); });
    scorer_.finish();
    return is_complete;
  }

  /// Gives the query up once its attempt has cost too much. Shorter seeds would only cost more.
  static bool charge(QuerySearch& search, double cost) {
    if (!search.attempt->charge(cost)) search.is_open = false;
    return search.is_open;
  }

  void add_window(std::uint32_t query, std::uint32_t target, std::int64_t diagonal) {
    QuerySearch& search = searches_[query];
    const std::int64_t gaps = search.attempt->max_gaps();
    const auto begin = static_cast<std::uint32_t>(std::max<std::int64_t>(diagonal - gaps, 0));
    const auto end = static_cast<std::uint32_t>(
        std::min(diagonal + std::ssize(queries_[query]) + gaps, std::ssize(targets_[target])));
    Window& growing = search.growing;
    const Window merged{query, target, std::min(growing.begin, begin), std::max(growing.end, end)};
    if (growing.end > begin && growing.target == target && merged.end - merged.begin <= scorer_.max_length()) {
      growing = merged;
      return;
    }
    close_window(search);
    growing = {query, target, begin, end};
  }

  void close_window(QuerySearch& search) {
    const Window window = std::exchange(search.growing, {});
    const std::size_t length = window.end - window.begin;
    if (length > scorer_.max_length()) search.is_open = false;
    // A window's cells take twice as long as those of a whole target, because they need wider lanes.
    if (length > 0 && charge(search, 2.0 * static_cast<double>(length * queries_[window.query].size())))
      scorer_.add(window, lowest_covered(search));
  }

  static std::int32_t lowest_covered(const QuerySearch& search) {
    return static_cast<std::int32_t>(
        std::max<std::int64_t>(search.perfect_score - search.attempt->max_loss(), no_score));
  }

  void keep(const Window& window) {
    QuerySearch& search = searches_[window.query];
    reached(window.query) = std::max(reached(window.query), window.score);
    if (!search.is_open || window.score < std::max(cut(window.query), lowest_covered(search))) return;
    // Each query may still need a place for its proof.
    search.is_open = ++search.windows <= max_windows_of_a_query && result_size_ + queries_.size() < result_.size();
    if (search.is_open) result_[result_size_++] = window;
  }

  /// Adds the proofs, and removes the windows from `first_window` on that are unproven or no longer needed.
  void end_attempts(std::size_t first_window, bool were_complete) {
    const auto is_proven = [&](std::size_t query) {
      const QuerySearch& search = searches_[query];
      return were_complete && search.is_open && search.attempt && cut(query) >= lowest_covered(search);
    };
    const std::span<Window> windows = result_.first(result_size_).subspan(first_window);
    const auto kept_end = std::remove_if(windows.begin(), windows.end(), [&](const Window& window) {
      return !is_proven(window.query) || window.score < cut(window.query);
    });
    result_size_ -= static_cast<std::size_t>(windows.end() - kept_end);
    cancellable_for(team_, queries_.size(), [&](std::size_t query) {
      QuerySearch& search = searches_[query];
      if (is_proven(query)) {
        result_[result_size_++] = {
            .query = static_cast<std::uint32_t>(query), .target = Window::proof, .score = cut(query)};
        search.is_open = false;
      }
      if (were_complete && search.attempt) search.covered_loss = search.attempt->max_loss();
      search.attempt.reset();
      search.windows = 0;
    });
  }

  SequenceList queries_;
  SequenceList targets_;
  std::span<const Threshold> thresholds_;
  Team& team_;
  QuerySearch* searches_;
  std::int32_t* reached_;  // the best score of each group, and then of each query without one
  WindowScorer scorer_;
  Arena arena_;
  std::span<Window> result_;
  std::size_t result_size_ = 0;
  std::vector<SeedRule> seed_rules_;
  double target_residues_ = 0;
};

}  // namespace

std::size_t seed_search_scratch_bytes(const Rules& rules, std::span<const SequenceRange> queries) {
  std::size_t seeds = 0;
  for (const SequenceRange& query : queries)
    seeds += query.length <= max_seeded_length ? query.length / seed_lengths.back() : 0;
  return Arena::footprint(queries.size() * sizeof(QuerySearch)) +
         Arena::footprint(2 * queries.size() * sizeof(std::int32_t)) +
         WindowScorer::scratch_bytes(rules, longest_seeded(queries)) + SeedIndex::scratch_bytes(seeds);
}

std::size_t search_by_seeds(const Rules& rules, SequenceList queries, SequenceList targets,
                            std::span<const Threshold> thresholds, Team& team, Arena arena, std::span<Window> windows) {
  if (!SeedRule::applies_to(rules)) return 0;
  return SeedSearch(rules, queries, targets, thresholds, team, arena, windows).run();
}

}  // namespace yoke::align::kernels
