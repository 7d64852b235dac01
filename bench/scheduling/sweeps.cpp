// Repeats the experiments of Zhu's thesis (2014) on this machine's cores.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "align/parasail.hpp"
#include "benchmarks.hpp"
#include "scheduling/thesis_pairs.hpp"
#include "server/server_process.hpp"
#include "yoke/team.hpp"

namespace yoke::bench {
namespace {

/// The thesis's kernel: Smith-Waterman cell by cell, keeping the whole matrix.
class PlainMatrix {
 public:
  PlainMatrix(std::string_view query, std::string_view target)
      : query_(query), target_(target), cells_((query.size() + 1) * (target.size() + 1)) {}

  /// The team meets at a barrier after each anti-diagonal.
  void fill_by_diagonals(Team& team) {
    team.run([&](unsigned member) {
      for (std::size_t diagonal = 0; diagonal + 1 < query_.size() + target_.size(); ++diagonal) {
        const std::size_t first = diagonal - std::min(diagonal, target_.size() - 1);
        const std::size_t count = std::min(diagonal + 1, query_.size()) - first;
        for (std::size_t row = first + count * member / team.size(); row < first + count * (member + 1) / team.size();
             ++row) {
          fill_row(row, diagonal - row, diagonal - row + 1);
        }
        team.barrier();
      }
    });
  }

  void fill_by_tiles(Team& team, std::size_t side) {
    const auto fill_tile = [&](std::size_t down, std::size_t across, unsigned /*member*/) {
      for (std::size_t row = down * side; row < std::min((down + 1) * side, query_.size()); ++row) {
        fill_row(row, across * side, std::min((across + 1) * side, target_.size()));
      }
    };
    team.wavefront((query_.size() + side - 1) / side, (target_.size() + side - 1) / side, fill_tile);
  }

  std::int32_t take_best() {
    std::int32_t best = 0;
    for (std::int32_t& cell : cells_) best = std::max(best, std::exchange(cell, 0));
    return best;
  }

 private:
  void fill_row(std::size_t row, std::size_t begin, std::size_t end) {
    const std::int32_t* above = &cells_[row * (target_.size() + 1)];
    std::int32_t* own = &cells_[(row + 1) * (target_.size() + 1)];
    std::int32_t left = own[begin];
    for (std::size_t column = begin; column < end; ++column) {
      const int letters = query_[row] == target_[column] ? ThesisPairs::match : ThesisPairs::mismatch;
      const int from_above = std::max({0, above[column] + letters, above[column + 1] - ThesisPairs::gap});
      own[column + 1] = left = std::max(left - ThesisPairs::gap, from_above);
    }
  }

  std::string_view query_;
  std::string_view target_;
  std::vector<std::int32_t> cells_;
};

void print_timings(std::span<const BenchCase> cases, const Answer& expected, int rounds, double cells) {
  for (const Timing& timing : time_cases(cases, expected, rounds)) print_timing(timing, cells);
}

double cells_of(const PairGroup& group) { return static_cast<double>(group.length * group.length); }

BenchCase traced_case(std::string name, const ThesisPairs& pairs, std::size_t pair, unsigned threads) {
  return {std::move(name), [=, &pairs] {
            Answer scores;
            const double seconds = seconds_of([&] {
              auto traced = pairs.start(pair, threads);
              scores = {ThesisPairs::score_of(traced)};
            });
            return RunResult{seconds, scores};
          }};
}

BenchCase matrix_case(std::string name, const ThesisPairs& pairs, std::size_t pair) {
  return {std::move(name), [=, &pairs] {
            std::vector<std::int32_t> matrix;
            const double seconds =
                seconds_of([&] { matrix = pairs.device().run(pairs.task(align::kernels::score_matrix, pair)); });
            return RunResult{seconds, {std::ranges::max(matrix)}};
          }};
}

/// Submits the pairs from largest to smallest, with at most `max_in_flight` unfinished at a time.
BenchCase in_flight_case(const ThesisPairs& pairs, std::size_t max_in_flight, unsigned threads) {
  const auto run = [=, &pairs] {
    Answer scores(pairs.queries.size());
    const double seconds = seconds_of([&] {
      std::deque<Future<std::vector<std::uint32_t>>> in_flight;
      for (std::size_t unsent = scores.size(); unsent > 0 || !in_flight.empty(); in_flight.pop_front()) {
        while (unsent > 0 && in_flight.size() < max_in_flight) in_flight.push_back(pairs.start(--unsent, threads));
        scores[unsent + in_flight.size() - 1] = ThesisPairs::score_of(in_flight.front());
      }
    });
    return RunResult{seconds, scores};
  };
  return {fmt::format("{} in flight, {}", max_in_flight,
                      threads == 0 ? "teams by the scheduler" : fmt::format("teams of {}", threads)),
          run};
}

}  // namespace

Answer ThesisPairs::expected_scores(std::size_t first, std::size_t count) const {
  const std::shared_ptr<parasail_matrix_t> matrix(parasail_matrix_create("ACGT", match, mismatch),
                                                  parasail_matrix_free);
  Parasail parasail(parasail_reference(), matrix.get(), gap, gap);
  Answer scores;
  for (std::size_t pair = first; pair < first + count; ++pair) {
    parasail.set_query(queries[pair].letters);
    scores.push_back(parasail.score(targets[pair].letters));
  }
  return scores;
}

void bench_tiles() {
  const ThesisPairs pairs;
  for (const PairGroup& group : pair_groups) {
    print_heading(fmt::format("One pair of {}: the thesis's plain kernel, and yoke's", group.length));
    PlainMatrix matrix(pairs.queries[group.first].letters, pairs.targets[group.first].letters);
    std::vector<BenchCase> cases;
    for (const unsigned threads : {1U, pairs.device().info().threads}) {
      for (const std::size_t side : {0, 16, 64, 256, 1024}) {
        const auto fill = [&matrix, side](Team& team) {
          side == 0 ? matrix.fill_by_diagonals(team) : matrix.fill_by_tiles(team, side);
        };
        cases.push_back({fmt::format("team of {}, {}", threads, side == 0 ? "naive" : fmt::format("tiles of {}", side)),
                         [&, fill, threads] {
                           const double seconds = seconds_of(
                               [&] { pairs.device().run(closure(fill, {.max_threads = threads}).threads(threads)); });
                           return RunResult{seconds, {matrix.take_best()}};
                         }});
      }
      cases.push_back(
          traced_case(fmt::format("team of {}, yoke with traceback", threads), pairs, group.first, threads));
    }
    print_timings(cases, pairs.expected_scores(group.first, 1), 3, cells_of(group));
  }
}

void bench_in_flight() {
  print_heading("The 56 pairs with traceback; one in flight is blocking submission");
  const ThesisPairs pairs;
  std::vector<BenchCase> cases;
  for (const unsigned threads : {1U, pairs.device().info().threads, 0U}) {
    for (const std::size_t max_in_flight : {1, 2, 4, 56})
      cases.push_back(in_flight_case(pairs, max_in_flight, threads));
  }
  print_timings(cases, pairs.expected_scores(0, pairs.queries.size()), 21,
                cells_of_pairs(pairs.queries, pairs.targets));
}

void bench_returned_matrix() {
  const ServerProcess server;
  const ThesisPairs pairs(server.connect(server.unix_address));
  for (const PairGroup& group : pair_groups) {
    print_heading(fmt::format("One pair of {} through a server", group.length));
    print_timings(std::array{matrix_case("the matrix comes back", pairs, group.first),
                             traced_case("traceback on the device", pairs, group.first, 0)},
                  pairs.expected_scores(group.first, 1), 3, cells_of(group));
  }
}

}  // namespace yoke::bench
