// Tests the SIMD kernels against the reference, on each instruction set that this machine has.

#include "kernels/lanes/lanes.hpp"
#include "kernels/wavefront/strip.hpp"
#include "tests/instruction_sets.hpp"

namespace yoke::align::kernels {
namespace {

TEST_P(EveryInstructionSet, TheScoringsReachEveryStripKernel) {
  for (const ScoringCase& scoring : scoring_cases()) {
    EXPECT_EQ(strip_kernel(Rules(scoring.model)).layout.lane_bytes, scoring.strip_lane_bytes) << scoring.name;
  }
}

TEST_P(EveryInstructionSet, PairsAroundTheEdgesOfLanesAndStrips) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    const std::size_t strip = strip_kernel(Rules(model)).layout.rows();
    EncodedSequences queries;
    EncodedSequences targets;
    for (const std::size_t rows : {std::size_t{0}, std::size_t{1}, std::size_t{4}, std::size_t{5}, std::size_t{9},
                                   strip - 1, strip, strip + 1, 2 * strip + 3}) {
      for (const std::size_t columns : {0, 1, 2, 16, 33, 170}) {
        const Residues query = random.below(5) == 0 ? random.repeat(rows) : random.unrelated(rows);
        queries.add(query);
        targets.add(random.below(3) == 0 ? random.repeat(columns) : random.relative(query, columns));
      }
    }
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_P(EveryInstructionSet, TracebackThroughNestedCheckpoints) {
  for_each_model([&](Model model, RandomResidues& random) {
    model.scratch_goal_bytes = 0;  // the fewest cuts, and so the deepest nesting
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues query = random.unrelated(500 + random.below(200));
    queries.add(query);
    targets.add(random.relative(query, 600 + random.below(200)));
    queries.add(random.repeat(40));
    targets.add(random.repeat(2500));
    const Residues tall = random.unrelated(2500);
    queries.add(tall);
    targets.add(Residues(tall.begin() + 1200, tall.begin() + 1240));
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_P(EveryInstructionSet, ScoresRiseAndFallAsFastAsTheyCan) {
  // Long runs of matches beside long runs of mismatches take each lane to the limits of its range.
  for_each_model([&](const Model& model, RandomResidues& /*random*/) {
    Residues blocks(600, 0);
    std::fill(blocks.begin() + 230, blocks.begin() + 330, 1);
    EncodedSequences queries;
    EncodedSequences targets;
    queries.add(Residues(300, 0));
    targets.add(blocks);
    queries.add(blocks);
    targets.add(Residues(300, 0));
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_P(EveryInstructionSet, ATeamGivesTheResultOfOneThread) {
  RandomResidues random(7, 4);
  const Residues query = random.unrelated(4200);
  EncodedSequences queries;
  EncodedSequences targets;
  queries.add(query);
  targets.add(random.relative(query, 4500));
  for (Model model : {match_mismatch_model(2, -1, 1, 1), matrix_model(11, 12, 1)}) {
    for (const Mode mode : every_mode) {
      model.mode = static_cast<std::int32_t>(mode);
      const std::vector<std::uint32_t> alone = run(trace_pairs, model, queries, targets);
      EXPECT_EQ(run(trace_pairs, model, queries, targets, 3), alone);
      EXPECT_THAT(run(score_pairs, model, queries, targets, 2),
                  ::testing::ElementsAre(static_cast<std::int32_t>(alone[1])));
    }
  }
}

TEST_P(EveryInstructionSet, ShortPairsInLanes) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    EncodedSequences queries;
    EncodedSequences targets;
    for (std::size_t i = 0; i < 150; ++i) {
      const Residues query = random.unrelated(i < 100 ? 35 : random.below(40));
      queries.add(query);
      targets.add(random.relative(query, 1 + random.below(50)));
    }
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_P(EveryInstructionSet, ShortQueriesAreTracedInWindowsOfLongTargets) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues query = random.unrelated(24);
    queries.add(query);
    queries.ranges.resize(70, queries.ranges[0]);  // under a matrix, lanes must share one query
    for (std::size_t i = 0; i < queries.size(); ++i) {
      // Plant the two halves of the query in the target, with a growing gap between them.
      Residues target = i % 7 == 0 ? random.repeat(200) : random.unrelated(200);
      const auto start = target.begin() + static_cast<std::ptrdiff_t>(random.below(130));
      std::copy(query.begin(), query.begin() + 12, start);
      if (i % 3 != 0) std::copy(query.begin() + 12, query.end(), start + 12 + static_cast<std::ptrdiff_t>(i / 2));
      targets.add(target);
    }
    expect_pairs_as_reference(model, queries, targets);
  });
}

TEST_P(EveryInstructionSet, SearchInLanesEitherWayRound) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    EncodedSequences few;
    EncodedSequences many;
    const Residues ancestor = random.unrelated(70);
    for (const std::ptrdiff_t length : {0, 1, 70}) few.add(Residues(ancestor.begin(), ancestor.begin() + length));
    for (std::size_t i = 0; i < 70; ++i) many.add(i % 2 == 0 ? random.unrelated(i) : random.relative(ancestor, i));
    many.add(random.relative(ancestor, 700));
    expect_all_as_reference(model, few, many);
    expect_all_as_reference(model, many, few);
  });
}

TEST_P(EveryInstructionSet, ASequenceTooLongForALaneAgainstManyShortOnes) {
  RandomResidues random(5, 4);
  EncodedSequences one;
  EncodedSequences many;
  one.add(random.unrelated(max_lane_query_length + 1));
  for (std::size_t i = 0; i < 20; ++i) many.add(random.unrelated(i < 15 ? 6 : i % 15));
  for (Model model : {match_mismatch_model(2, -3, 5, 1), matrix_model(4, 6, 1)}) {
    for (const Mode mode : every_mode) {
      model.mode = static_cast<std::int32_t>(mode);
      expect_all_as_reference(model, one, many);
      expect_all_as_reference(model, many, one);
    }
  }
}

TEST_P(EveryInstructionSet, LanesThatEndOrOverflowTakeOnFurtherTargets) {
  RandomResidues random(11, 4);
  EncodedSequences query;
  EncodedSequences targets;
  const Residues ancestor = random.unrelated(90);
  query.add(ancestor);
  for (std::size_t i = 0; i < 600; ++i) {
    const std::size_t length = 1 + random.below(i % 40 == 0 ? 400 : 100);
    targets.add(i % 5 == 0 ? random.relative(ancestor, length) : random.unrelated(length));
  }
  expect_all_as_reference(match_mismatch_model(5, -4, 9, 2), query, targets);
}

TEST_P(EveryInstructionSet, OverflowingLanesAreRedoneWider) {
  // Identical sequences score `match` times their length. These lengths cross the limits of both 8 and 16 bits.
  for (const int match : {1, 127}) {
    const std::size_t first_length = match == 1 ? 200 : 460;
    EncodedSequences query;
    EncodedSequences targets;
    query.add(Residues(600, 0));
    std::vector<std::int32_t> expected;
    for (std::size_t length = first_length; length < first_length + 140; ++length) {
      targets.add(Residues(length, 0));
      expected.push_back(match * static_cast<int>(length));
    }
    const Model model = match_mismatch_model(match, -1, 1, 1);
    EXPECT_EQ(run(score_all, model, query, targets), expected);
    EXPECT_EQ(run(score_pairs, model, targets, targets), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, EveryInstructionSet, ::testing::ValuesIn(built_sets()), name_of_set);

}  // namespace
}  // namespace yoke::align::kernels
