// Tests that seeds and segments change nothing in the hits of reads in a genome.

#include <gmock/gmock.h>

#include "tests/job_support.hpp"
#include "tests/misleading_pairs.hpp"

namespace yoke::align {
namespace {

using test_support::HitRow;
using test_support::Mutator;
using test_support::RandomResidues;
using test_support::Residues;
using test_support::to_letters;

/// Two long contigs and a short one. They share near copies of one stretch, and have a tandem repeat and runs of N.
std::vector<Sequence> misleading_genome() {
  RandomResidues random(1, 4);
  Mutator mutator(random);
  const Residues repeat = random.unrelated(200);
  const auto stretch = [&](std::size_t length) { return to_letters(random.unrelated(length)); };
  const auto copy = [&](std::size_t changes) { return to_letters(mutator.with_small_changes(repeat, changes)); };
  const std::string unit = stretch(23);
  std::string tandem;
  while (tandem.size() < 300) tandem += unit;
  return {{"first", copy(0) + stretch(100) + copy(3) + tandem + stretch(60) + "NN" + stretch(30) + "R" + stretch(60) +
                        std::string(40, 'N') + stretch(100) + reverse_complement(copy(0)) + stretch(15'400)},
          {"short", stretch(100) + copy(2) + stretch(100)},
          {"second", stretch(100) + copy(6) + stretch(16'200)}};
}

/// Returns reads from the misleading start of each contig, from across its origin, and from nowhere.
std::vector<Sequence> misleading_reads(const std::vector<Sequence>& genome) {
  RandomResidues random(2, 4);
  std::vector<Sequence> reads{{"empty", ""}, {"unrelated", to_letters(random.unrelated(70))}};
  for (const Sequence& contig : genome) {
    const std::string start = contig.letters.substr(contig.letters.size() - 40) +
                              contig.letters.substr(0, &contig == genome.data() ? 1300 : 300);
    for (std::size_t at = 0; at + 90 < start.size(); at += 75) {
      std::string letters = start.substr(at, 80 + random.below(10));
      for (std::size_t changes = random.below(5); changes > 0; --changes)
        letters.replace(random.below(letters.size() - 2), random.below(3), 1, "ACGTN"[random.below(5)]);
      reads.push_back({std::to_string(reads.size()), reads.size() % 2 == 0 ? letters : reverse_complement(letters)});
    }
  }
  return reads;
}

struct PlacesCase {
  const char* name;
  std::size_t contigs;
  std::size_t top;
  Options options;
};

std::vector<PlacesCase> places_cases() {
  const Scoring scoring = default_scoring(Alphabet::nucleotide);
  return {{"one_contig", 1, 0, {.scoring = scoring, .mapping = true}},
          {"every_contig", 3, 0, {.scoring = scoring, .mapping = true}},
          {"best_contig", 3, 1, {.scoring = scoring, .mapping = true}},
          {"tied_contigs", 3, 1, {.scoring = scoring, .ties = true}},
          {"two_contigs", 3, 2, {.scoring = scoring, .mode = Mode::infix}},
          {"circle", 1, 0, {.scoring = scoring, .circular = true, .mapping = true}},
          {"significant_hits", 1, 0, {.scoring = scoring, .hits = all_hits}},
          {"high_hits", 3, 0, {.scoring = scoring, .cutoffs = {.min_score = 145}, .hits = all_hits, .circular = true}},
          {"edit_distance",
           1,
           0,
           {.scoring = test_support::dna_scoring(0, -1, 1, 1), .mode = Mode::infix, .mapping = true}}};
}

using ReadsInAGenome = ::testing::TestWithParam<PlacesCase>;

TEST_P(ReadsInAGenome, GetTheHitsOfWholeMatrices) {
  std::vector<Sequence> genome = misleading_genome();
  const std::vector<Sequence> reads = misleading_reads(genome);
  genome.resize(GetParam().contigs);
  // Places need resident targets, and the small device has no memory for those.
  const auto hits_with = [&](std::size_t memory_bytes, bool resident) {
    const Aligner aligner(test_support::alignment_device({.threads = 2, .memory_bytes = memory_bytes}),
                          GetParam().options);
    const Database database(aligner, *list_sequences(genome));
    EXPECT_EQ(database.resident(), resident);
    std::vector<std::pair<HitRow, int>> rows;
    const HitSink keep = [&](const Hit& hit) {
      rows.emplace_back(HitRow{hit.query->name, hit.target->name, hit.alignment}, hit.mapping_quality.value_or(255));
    };
    GetParam().top == 0 ? database.align_all(*list_sequences(reads), keep)
                        : database.search(*list_sequences(reads), GetParam().top, keep);
    return rows;
  };
  const auto expected = hits_with(390 << 10, false);
  EXPECT_GT(expected.size(), 15);
  EXPECT_THAT(hits_with(0, true), ::testing::ElementsAreArray(expected));
}

INSTANTIATE_TEST_SUITE_P(Places, ReadsInAGenome, ::testing::ValuesIn(places_cases()),
                         [](const auto& each) { return each.param.name; });

TEST(ReadsInALargeGenome, SkipNearlyAllCells) {
  RandomResidues random(3, 4);
  const Residues genome = random.unrelated(200'000);
  std::vector<Sequence> reads;
  for (std::ptrdiff_t at = 0; at < 100'000; at += 1000) {
    const Residues read =
        Mutator(random).with_small_changes(Residues(genome.begin() + at, genome.begin() + at + 150), reads.size() % 4);
    reads.push_back({std::to_string(at), to_letters(read)});
  }
  double cells = 0;
  const Options options{.scoring = default_scoring(Alphabet::nucleotide),
                        .on_progress = [&](const Progress& progress) { cells = progress.cells; },
                        .mapping = true};
  const Database database(Aligner(test_support::alignment_device(), options),
                          *list_sequences({{"genome", to_letters(genome)}}));
  database.align_all(*list_sequences(reads), [](const Hit& hit) {
    EXPECT_NEAR(hit.alignment.target_begin, std::stoi(hit.query->name), 15);
    EXPECT_EQ(hit.mapping_quality, 60);
  });
  EXPECT_GT(cells, 0);
  EXPECT_LT(cells, 0.05 * 100 * 2 * 150 * 200'000);
}

}  // namespace
}  // namespace yoke::align
