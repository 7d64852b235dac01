// Tests that seeds prove nothing false, with alignments that break as many seeds as their loss allows.

#include "kernels/seeds/seed_rule.hpp"
#include "tests/kernel_checks.hpp"

namespace yoke::align::kernels {
namespace {

/// Returns a copy of `query` in which every `spacing`-th place from `first` on has one kind of damage.
Residues damaged_copy(const Residues& query, std::size_t first, std::size_t spacing, std::size_t kind, Code letters) {
  Residues copy;
  for (std::size_t at = 0; at < query.size(); ++at) {
    const bool is_hit = at >= first && (at - first) % spacing == 0;
    const auto other = static_cast<Code>((query[at] + 1) % base_count);
    if (!is_hit || (kind > 3 && at != first)) {
      copy.push_back(query[at]);
    } else if (kind == 0) {
      copy.push_back(other);
    } else if (kind == 1) {
      copy.insert(copy.end(), {other, query[at]});
    } else if (kind == 2) {
      ++at;
    } else if (kind == 3) {
      copy.push_back(letters > base_count ? Code{4} : other);
    } else {
      copy.insert(copy.end(), spacing, other);
      copy.push_back(query[at]);
    }
  }
  return copy;
}

class Seeds : public KernelChecks {
 protected:
  void SetUp() override { open_device("cpu", {.threads = 1}); }

  /// Checks that each target with a needed score has that score in a window. Returns whether there was a proof.
  bool expect_true_proof(const Model& model, const Residues& query, const EncodedSequences& copies,
                         const EncodedSequences& targets, Threshold threshold) {
    const std::vector<Window> windows = run(find_windows, model, {query, {{0, query.size()}}}, targets, 1, {threshold});
    const auto proof = std::ranges::find(windows, Window::proof, &Window::target);
    if (proof == windows.end()) {
      EXPECT_THAT(windows, ::testing::IsEmpty());
      return false;
    }
    std::vector<std::int32_t> found(targets.size(), no_score);
    for (const Window& window : windows) {
      if (window.target != Window::proof) found.at(window.target) = std::max(found.at(window.target), window.score);
    }
    EXPECT_EQ(proof->score, threshold.cut(std::ranges::max(found)));
    const Rules rules(model);
    for (std::size_t target = 0; target < copies.size(); ++target) {
      const std::int32_t score = align_reference(rules, query, copies[target]).score;
      EXPECT_EQ(found[target], score >= proof->score ? score : no_score) << "target " << target;
    }
    return true;
  }
};

TEST_F(Seeds, FindEveryAlignmentThatTheyClaimTo) {
  std::size_t proofs = 0;
  // The last target only makes the search worth its cost.
  const Residues filler = RandomResidues(1, 4).unrelated(600'000);
  for_each_model([&](const Model& model, RandomResidues& random) {
    const Rules rules(model);
    if (!SeedRule::applies_to(rules)) return;
    const Code letters = rules.is_match_mismatch ? 4 : 5;
    Residues query = RandomResidues(random.below(1000), 4).unrelated(68 + random.below(4));
    if (letters > base_count && rules.mode == Mode::infix) query[30] = neutral_code;
    EncodedSequences copies;
    copies.add(query);
    for (std::size_t index = 0; index < 30; ++index) {
      constexpr std::array<std::size_t, 6> spacings{8, 10, 12, 16, 20, 32};
      copies.add(damaged_copy(query, random.below(20), spacings[index / 5], index % 5, letters));
    }
    for (std::ptrdiff_t clipped = 1; clipped < 20; clipped += 3)
      copies.add(Residues(query.begin() + clipped, query.end() - clipped));
    EncodedSequences targets = copies;
    targets.add(filler);
    const std::uint32_t unit = SeedRule(rules, 16).seed_loss();
    for (const std::uint32_t margin : {0U, 2 * unit, 4 * unit - 1, 4 * unit, 5 * unit - 1, 6 * unit - 1})
      proofs += expect_true_proof(model, query, copies, targets, {.margin = margin}) ? 1 : 0;
  });
  EXPECT_GT(proofs, 50);
}

TEST_F(Seeds, ProveNothingAboutAnUnrelatedQuery) {
  RandomResidues random(2, 4);
  const Model model = match_mismatch_model(2, -3, 7, 2);
  EXPECT_THAT(
      run(find_windows, model, {random.unrelated(100), {{0, 100}}}, {random.unrelated(100'000), {{0, 100'000}}}),
      ::testing::IsEmpty());
}

}  // namespace
}  // namespace yoke::align::kernels
