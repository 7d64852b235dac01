// Tests the methods that skip cells against the reference, on pairs that are built to mislead them.

#include "kernels/diagonal_transition/diagonal_transition.hpp"
#include "kernels/pruning/guide.hpp"
#include "kernels/segments/segments.hpp"
#include "kernels/wavefront/wavefront.hpp"
#include "tests/instruction_sets.hpp"
#include "tests/misleading_pairs.hpp"

namespace yoke::align::kernels {
namespace {

using test_support::Mutator;

class SimilarPairs : public EveryInstructionSet {
 protected:
  /// Runs `work(team, arena)` as a task with ample memory, and returns its score.
  template <class Work>
  std::int32_t score_in_task(const Work& work) {
    std::int32_t score = 0;
    device->run(closure([&](Team& team) { score = work(team, Arena(team.scratch())); }, {.scratch_bytes = 16 << 20}));
    return score;
  }

  /// Checks a pair with thresholds up to its score, which must not change the result, and with one just above it.
  void expect_exact_under_thresholds(const Model& model, const Residues& query, const Residues& target) {
    const Alignment expected = align_reference(Rules(model), query, target);
    const EncodedSequences queries{query, {{0, query.size()}}};
    const EncodedSequences targets{target, {{0, target.size()}}};
    for (const int slack : {0, 1, 300}) {
      const std::vector<Threshold> threshold{{expected.score - slack}};
      ASSERT_EQ(run(score_pairs, model, queries, targets, 1, threshold).at(0), expected.score) << slack;
      ASSERT_EQ(unpack(run(trace_pairs, model, queries, targets, 1, threshold), 1)[0], expected) << slack;
    }
    EXPECT_LE(run(score_pairs, model, queries, targets, 1, {{expected.score + 1}}).at(0), expected.score);
  }
};

TEST_P(SimilarPairs, PruningKeepsTheAlignmentAndItsTies) {
  const std::size_t length = 5 * strip_kernel(Rules(scoring_cases()[0].model)).layout.rows() / 2;
  for_each_model([&](Model model, RandomResidues& random) {
    if (random.below(2) == 0) model.scratch_goal_bytes = 0;
    const std::size_t lane_bytes = strip_kernel(Rules(model)).layout.lane_bytes;
    const auto [query, target] = Mutator(random).misleading_pair(length / lane_bytes + random.below(200));
    expect_exact_under_thresholds(model, query, target);
  });
}

TEST_P(SimilarPairs, AGuideGivesAScoreThatIsReached) {
  RandomResidues random(3, 4);
  Mutator mutator(random);
  for (const Mode mode : every_mode) {
    Model model = match_mismatch_model(2, -3, 7, 2);
    model.mode = static_cast<std::int32_t>(mode);
    const Rules rules(model);
    const Wavefront wavefront(rules);
    const auto guided_and_best = [&](const Residues& query, const Residues& target) {
      return std::pair(
          score_in_task([&](Team& team, Arena arena) { return wavefront.guided_score(query, target, team, arena); }),
          score_in_task(
              [&](Team& team, Arena arena) { return wavefront.score(query, target, no_score, team, arena); }));
    };
    const Residues ancestor = random.unrelated(9000);
    const auto [guided, best] = guided_and_best(ancestor, mutator.with_small_changes(ancestor, 200));
    EXPECT_EQ(guided, best);
    EXPECT_EQ(guided_and_best(ancestor, random.unrelated(9000)).first, no_score);
    for (int trial = 0; trial < 6; ++trial) {
      const auto [query, target] = mutator.misleading_pair(6000);
      const auto [lower, upper] = guided_and_best(query, target);
      EXPECT_LE(lower, upper);
    }
  }
}

TEST_P(SimilarPairs, ATeamPrunesLikeOneThread) {
  RandomResidues random(5, 4);
  const Residues query = random.unrelated(16'000);
  const Residues target = Mutator(random).with_small_changes(query, 3000);
  const EncodedSequences queries{query, {{0, query.size()}}};
  const EncodedSequences targets{target, {{0, target.size()}}};
  Model model = match_mismatch_model(2, -3, 7, 1);
  for (const Mode mode : {Mode::local, Mode::global}) {
    model.mode = static_cast<std::int32_t>(mode);
    EXPECT_EQ(run(trace_pairs, model, queries, targets, 2), run(trace_pairs, model, queries, targets));
  }
}

TEST_P(SimilarPairs, OnlyTheBestOfAGroupIsNeeded) {
  RandomResidues random(9, 4);
  const Residues target = random.unrelated(5000);
  EncodedSequences queries;
  queries.add(random.unrelated(5000));
  queries.add(target);
  queries.add(target);
  queries.add(Residues(target.begin(), target.begin() + 2500));
  const EncodedSequences one{target, {{0, target.size()}}};
  const EncodedSequences each{target, std::vector(queries.size(), one.ranges[0])};
  const std::vector<Threshold> groups{{.group = 0}, {.group = 0}, {.group = 0}, {.group = 3}};
  const Model model = match_mismatch_model(2, -3, 7, 2);
  const auto expected = ::testing::ElementsAre(no_score, 10'000, 10'000, 5000);
  EXPECT_THAT(run(score_pairs, model, queries, each, 1, groups), expected);
  EXPECT_THAT(run(score_all, model, queries, one, 1, groups), expected);
}

TEST_P(SimilarPairs, SegmentsFindTheFirstOfEqualPlaces) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    const Rules rules(model);
    if (!gains_by_segments(rules, 12, 33'000, 1, 1)) return;
    // Copies with long gaps lie all over the target, so some cross the joints of segments and many tie.
    const Residues query = random.unrelated(12);
    Residues target = random.unrelated(33'000);
    for (std::size_t at = random.below(30'000); at + 40 < target.size(); at += 41 + random.below(900)) {
      std::copy_n(query.begin(), 6, &target[at]);
      std::copy_n(query.begin() + 6, 6, &target[at + 6 + random.below(20)]);
    }
    expect_pairs_as_reference(model, {query, {{0, query.size()}}}, {target, {{0, target.size()}}}, 1 + random.below(3));
  });
}

INSTANTIATE_TEST_SUITE_P(Kernels, SimilarPairs, ::testing::ValuesIn(built_sets()), name_of_set);

using DiagonalTransitions = KernelChecks;

TEST_F(DiagonalTransitions, GiveTheReferenceAlignmentOrNone) {
  open_device("cpu", {.threads = 1});
  std::size_t answered = 0;
  const auto check = [&](Team& team) {
    for_each_model([&](const Model& model, RandomResidues& random) {
      const Rules rules(model);
      if (!DiagonalTransition::applies_to(rules)) return;
      DiagonalTransition method(rules, team, Arena(team.scratch()));
      Mutator mutator(random);
      for (std::size_t trial = 0; trial < 150; ++trial) {
        const Residues query = trial % 3 == 0 ? random.repeat(trial) : mutator.with_repeats(trial);
        const Residues target = mutator.with_small_changes(query, random.below(6));
        const std::int32_t score = method.score(query, target);
        if (score == no_score) continue;
        Alignment alignment;
        method.trace(query, target, score, alignment);
        ASSERT_EQ(alignment, align_reference(rules, query, target)) << trial;
        ++answered;
      }
    });
  };
  device->run(closure(check, {.scratch_bytes = 1 << 20}));
  EXPECT_GT(answered, 400);
}

}  // namespace
}  // namespace yoke::align::kernels
