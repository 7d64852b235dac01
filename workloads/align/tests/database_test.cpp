// Tests `Database`: its results, its statistics, and when its targets stay resident.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "support/private_server.hpp"
#include "tests/job_support.hpp"

namespace yoke::align {
namespace {

using test_support::alignment_device;
using test_support::dna_family;
using test_support::dna_scoring;
using test_support::HitRow;
using test_support::rows_of;

struct DatabaseCase {
  std::size_t queries;
  std::size_t targets;
  std::size_t memory_bytes;
  bool resident;
  Mode mode;
  bool score_only;
};

class EveryDatabase : public ::testing::TestWithParam<DatabaseCase> {
 protected:
  /// Returns the expected hits of each query, computed with `Aligner::align_pairs`.
  std::vector<std::vector<HitRow>> rows_by_query() const {
    const Aligner unlimited(alignment_device(), options_);
    std::vector<std::vector<HitRow>> rows;
    for (const Sequence& query : queries_) {
      rows.push_back(rows_of([&](const HitSink& sink) {
        unlimited.align_pairs(*list_sequences(std::vector(targets_.size(), query)), *list_sequences(targets_), sink);
      }));
    }
    return rows;
  }

  Database database() const {
    return {Aligner(alignment_device({.threads = 2, .memory_bytes = GetParam().memory_bytes}), options_),
            *list_sequences(targets_)};
  }
  std::unique_ptr<SequenceSource> queries() const { return list_sequences(queries_); }

 private:
  std::vector<Sequence> queries_ = dna_family(1, GetParam().queries, 60);
  std::vector<Sequence> targets_ = dna_family(2, GetParam().targets, 400);
  Options options_{dna_scoring(2, -3, 5, 2), GetParam().mode, true, GetParam().score_only};
};

TEST_P(EveryDatabase, AllAgainstAllAndSearchAgreeWithPairs) {
  constexpr std::size_t top = 7;
  std::vector<HitRow> all;
  std::vector<HitRow> best;
  for (std::vector<HitRow>& rows : rows_by_query()) {
    all.insert(all.end(), rows.begin(), rows.end());
    std::ranges::stable_sort(rows, std::greater(), [](const HitRow& row) { return row.alignment.score; });
    rows.resize(std::min(rows.size(), top));
    best.insert(best.end(), rows.begin(), rows.end());
  }
  const Database targets = database();
  EXPECT_EQ(targets.resident(), GetParam().resident);
  EXPECT_EQ(rows_of([&](const HitSink& sink) { targets.align_all(*queries(), sink); }), all);
  EXPECT_EQ(rows_of([&](const HitSink& sink) { targets.search(*queries(), top, sink); }), best);
}

INSTANTIATE_TEST_SUITE_P(Shapes, EveryDatabase,
                         ::testing::Values(DatabaseCase{5, 300, 0, true, Mode::local, false},
                                           DatabaseCase{5, 300, 0, true, Mode::global, true},
                                           DatabaseCase{200, 3, 0, true, Mode::semiglobal, true},
                                           DatabaseCase{200, 3, 0, true, Mode::infix, false},
                                           DatabaseCase{3, 0, 0, true, Mode::local, false},
                                           DatabaseCase{0, 3, 0, true, Mode::local, true},
                                           // More residues than the device has bytes.
                                           DatabaseCase{2, 6000, 1 << 20, false, Mode::local, true},
                                           DatabaseCase{2, 6000, 1 << 20, false, Mode::local, false}),
                         [](const auto& shape) { return std::to_string(shape.index); });

TEST(Database, SignificanceCountsAllTargets) {
  const Scoring scoring = default_scoring(Alphabet::nucleotide);
  const Database database(Aligner(alignment_device(), {scoring}),
                          *list_sequences({{"a", std::string(30, 'C')}, {"b", std::string(70, 'A')}}));
  std::vector<Hit> hits;
  database.search(*list_sequences({{"q", std::string(10, 'A')}}), 1, [&](Hit hit) { hits.push_back(std::move(hit)); });

  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].target_index, 1);
  const double e_value = published_statistics(scoring).value().e_value(20, 10, 100, 2);
  EXPECT_NEAR(hits[0].significance.value().e_value / e_value, 1, 1e-9);
}

TEST(Database, AnEmptyQueryIsNotSignificant) {
  const Database database(Aligner(alignment_device(), {default_scoring(Alphabet::nucleotide)}),
                          *list_sequences({{"a", std::string(100, 'C')}}));
  double e_value = 0;
  database.search(*list_sequences({{"empty", ""}}), 1,
                  [&](const Hit& hit) { e_value = hit.significance.value().e_value; });
  EXPECT_GT(e_value, 10);
}

TEST(Database, TargetsThatLeaveNoMemoryForTasksDoNotStayResident) {
  const Aligner aligner(alignment_device({.threads = 1, .memory_bytes = 800 << 10}), {dna_scoring(2, -3, 5, 2)});
  const Database database(aligner, *list_sequences(std::vector<Sequence>(4, {"t", std::string(100'000, 'A')})));
  EXPECT_FALSE(database.resident());
  EXPECT_THAT(rows_of([&](const HitSink& sink) {
                database.search(*list_sequences({{"q", "AAAA"}}), 1, sink);
              }),
              ::testing::ElementsAre(HitRow{"q", "t", {8, Strand::forward, 0, 4, 0, 4, {{Edit::match, 4}}}}));
}

TEST(Database, AServersClientsLeaveEachOtherMemoryForTasks) {
  const testing::PrivateServer server("unix", alignment_device({.threads = 1, .memory_bytes = 4 << 20}));
  const auto load = [&] {
    return Database(Aligner(server.connect(), {dna_scoring(2, -3, 5, 2)}),
                    *list_sequences(std::vector<Sequence>(900, {"t", std::string(1000, 'A')})));
  };
  const std::array clients{load(), load(), load()};
  EXPECT_TRUE(clients[1].resident());
  EXPECT_FALSE(clients[2].resident());
}

TEST(Database, ClientsThatShareTheSameTargetsHaveOneCopy) {
  const testing::PrivateServer server("unix", alignment_device());
  const auto load = [&](const std::string& letters, bool share_targets) {
    const Aligner aligner(server.connect(), {.scoring = dna_scoring(2, -3, 5, 2), .share_targets = share_targets});
    return Database(aligner, *list_sequences({{"t", letters}}));
  };
  const auto best_score = [](const Database& database) {
    int score = 0;
    database.search(*list_sequences({{"q", "ACGT"}}), 1, [&](const Hit& hit) { score = hit.alignment.score; });
    return score;
  };
  const Device observer = server.connect();

  const std::array same{load("TTACGTTT", true), load("ttacgttt", true)};
  EXPECT_EQ(observer.status().memory_used_bytes, 8);
  const std::array others{load("TTACGATT", true), load("TTACGTTT", false)};
  EXPECT_EQ(observer.status().memory_used_bytes, 3 * 8);
  EXPECT_EQ(best_score(same[1]), 8);
  EXPECT_EQ(best_score(others[0]), 6);
}

}  // namespace
}  // namespace yoke::align
