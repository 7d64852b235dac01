// Tests the backward traceback of local alignments against the reference.

#include "kernels/backward/backward_batch.hpp"
#include "kernels/backward/suffix_scores.hpp"
#include "tests/instruction_sets.hpp"
#include "tests/misleading_pairs.hpp"

namespace yoke::align::kernels {
namespace {

using BackwardTracebacks = EveryInstructionSet;

/// Returns unrelated targets, relatives of the query, and relatives that are doubled, so that two ends tie.
EncodedSequences misleading_targets(const Residues& query, RandomResidues& random) {
  test_support::Mutator mutator(random);
  EncodedSequences targets;
  for (std::size_t index = 0; index < 40; ++index) {
    Residues target = index % 4 == 0 ? random.unrelated(200) : random.relative(query, 150 + random.below(100));
    if (index % 4 == 1) {
      const Residues half = mutator.with_small_changes(Residues(query.begin(), query.begin() + 100), index / 4);
      target = half;
      target.insert(target.end(), half.begin(), half.end());
    }
    targets.add(target);
  }
  return targets;
}

TEST_P(BackwardTracebacks, GiveTheReferenceAlignmentOrLeaveThePair) {
  std::size_t answered = 0;
  const auto check = [&](Team& team) {
    for_each_model([&](const Model& model, RandomResidues& random) {
      const Rules rules(model);
      if (!SuffixScores::supports(rules)) return;
      const Residues query = test_support::Mutator(random).with_repeats(190 + random.below(40));
      const EncodedSequences targets = misleading_targets(query, random);
      std::vector<LanePair> pairs;
      for (std::size_t index = 0; index < targets.size(); ++index) pairs.push_back({query, targets[index], index});

      std::vector<std::size_t> visits(targets.size());
      const TakeAlignment take = [&](std::size_t index, const Alignment& alignment) {
        EXPECT_EQ(alignment, align_reference(rules, query, targets[index])) << index;
        ++visits.at(index);
        ++answered;
      };
      for (const LanePair& left : trace_backwards(rules, pairs, team, Arena(team.scratch()), take))
        ++visits.at(left.index);
      EXPECT_THAT(visits, ::testing::Each(1));
    });
  };
  device->run(closure(check, {.scratch_bytes = 8 << 20}));
  EXPECT_GT(answered, 200);
}

INSTANTIATE_TEST_SUITE_P(Kernels, BackwardTracebacks, ::testing::ValuesIn(built_sets()), name_of_set);

}  // namespace
}  // namespace yoke::align::kernels
