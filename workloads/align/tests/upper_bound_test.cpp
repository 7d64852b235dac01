// Tests the upper bounds on local scores, and the searches that use them.

#include "kernels/upper_bound/upper_bound.hpp"
#include "tests/instruction_sets.hpp"
#include "tests/job_support.hpp"
#include "tests/misleading_pairs.hpp"

namespace yoke::align::kernels {
namespace {

using UpperBounds = EveryInstructionSet;

TEST_P(UpperBounds, AreNeverBelowTheScore) {
  std::size_t bounded = 0;
  for_each_model([&](const Model& model, RandomResidues& random) {
    const Rules rules(model);
    if (!can_bound(rules)) return;
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues ancestor = test_support::Mutator(random).with_repeats(45);
    for (const std::size_t length : {0, 1, 17, 45}) queries.add(random.relative(ancestor, length));
    // Gaps of every length start at every place within a group of columns.
    for (std::size_t index = 0; index < 100; ++index) {
      Residues target = test_support::Mutator(random).with_small_changes(random.relative(ancestor, 45), index % 4);
      const Residues gap = random.unrelated(index % 11);
      target.insert(target.begin() + 12 + static_cast<std::ptrdiff_t>(index % 7), gap.begin(), gap.end());
      targets.add(index == 50 ? Residues() : target);
    }
    const std::vector<std::int32_t> bounds = run(bound_all, model, queries, targets);
    for (std::size_t pair = 0; pair < bounds.size(); ++pair) {
      ASSERT_GE(bounds[pair],
                align_reference(rules, queries[pair / targets.size()], targets[pair % targets.size()]).score)
          << pair;
      bounded += bounds[pair] == no_bound ? 0 : 1;
    }
  });
  EXPECT_GT(bounded, 2000);
}

INSTANTIATE_TEST_SUITE_P(Kernels, UpperBounds, ::testing::ValuesIn(built_sets()), name_of_set);

TEST(SearchesWithBounds, KeepTheHitsAndTiesOfAllScores) {
  using test_support::HitRow;
  constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";
  RandomResidues random(4, 20);
  const Residues ancestor = random.unrelated(90);
  const std::vector<Sequence> queries{{"related", test_support::to_letters(ancestor, amino_acids)},
                                      {"unrelated", test_support::to_letters(random.unrelated(70), amino_acids)}};
  std::vector<Sequence> targets;
  for (std::size_t index = 0; index < 3000; ++index) {
    const Residues target = index % 400 == 0 ? random.relative(ancestor, 80) : random.unrelated(60 + random.below(30));
    targets.push_back({std::to_string(index), test_support::to_letters(target, amino_acids)});
  }
  const auto hits = [&](std::optional<double> min_score, std::size_t top) {
    const Options options{.scoring = default_scoring(Alphabet::protein),
                          .score_only = true,
                          .cutoffs = {.min_score = min_score},
                          .ties = true};
    const Database database(Aligner(test_support::alignment_device(), options), *list_sequences(targets));
    return test_support::rows_of([&](const HitSink& sink) {
      top == 0 ? database.align_all(*list_sequences(queries), sink)
               : database.search(*list_sequences(queries), top, sink);
    });
  };

  const std::vector<HitRow> all = hits(std::nullopt, 0);
  std::vector<HitRow> high;
  std::ranges::copy_if(all, std::back_inserter(high), [](const HitRow& row) { return row.alignment.score >= 35; });
  EXPECT_EQ(hits(35, 0), high);

  std::vector<HitRow> best;
  for (auto first = all.begin(); first != all.end(); first += std::ssize(targets)) {
    std::vector<HitRow> rows(first, first + std::ssize(targets));
    std::ranges::stable_sort(rows, std::greater(), [](const HitRow& row) { return row.alignment.score; });
    std::ranges::copy_if(rows, std::back_inserter(best),
                         [&](const HitRow& row) { return row.alignment.score >= rows[11].alignment.score; });
  }
  EXPECT_EQ(hits(std::nullopt, 12), best);
}

}  // namespace
}  // namespace yoke::align::kernels
