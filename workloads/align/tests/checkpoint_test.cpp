// Tests that a job takes back every hit that it has stored, and none that it cannot have found.

#include "common/checkpoint_format.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"
#include "tests/job_support.hpp"

namespace yoke::align {
namespace {

class AlignCheckpoint : public ::testing::Test {
 protected:
  std::vector<test_support::HitRow> run_job(Options options, std::size_t queries) const {
    options.checkpoint = path;
    const Database database(Aligner(device, options), *list_sequences(test_support::dna_family(1, 4, 90)));
    return test_support::rows_of([&](const HitSink& sink) {
      database.align_all(*list_sequences(test_support::dna_family(2, queries, 120)), sink);
    });
  }

  const yoke::testing::ScratchFolder folder;
  const std::string path = folder / "hits";
  const Device device = test_support::alignment_device();
  const Scoring bases = test_support::dna_scoring(2, -3, 5, 2);
};

TEST_F(AlignCheckpoint, TakesBackEveryKindOfHit) {
  const Scoring proteins{*Substitution::named("BLOSUM62"), 12, 1};
  for (const Options& options :
       {Options{bases, Mode::global}, Options{bases, Mode::semiglobal}, Options{.scoring = bases, .score_only = true},
        Options{.scoring = bases, .hits = 3, .circular = true}, Options{.scoring = bases, .mapping = true},
        Options{.scoring = bases, .mode = Mode::infix, .circular = true},
        Options{.scoring = proteins, .translate = Translate::both, .genetic_code = 2},
        Options{.scoring = proteins, .mode = Mode::global, .translate = Translate::query},
        Options{.scoring = proteins, .score_only = true, .circular = true, .translate = Translate::target}}) {
    std::filesystem::remove(path);
    const auto computed = run_job(options, 8);
    EXPECT_EQ(run_job(options, 8), computed);
  }
}

TEST_F(AlignCheckpoint, RefusesAnImpossibleHitWhoseChecksumIsRight) {
  run_job({bases, Mode::global}, 1);
  const std::string valid = yoke::testing::read_file(path);
  // The bytes are in the first hit's four positions, score scale, strand, frames, genetic code and first CIGAR run.
  for (const std::size_t offset : {75, 79, 83, 87, 92, 94, 95, 96, 97, 100, 101}) {
    std::string damaged = valid;
    damaged.at(offset) ^= 0x40;
    const files::Checksum checksum = files::checksum_of(std::span(damaged).subspan(36));
    folder.write("hits", damaged.replace(28, 4, files::chars_of(checksum).data(), 4));
    EXPECT_THAT([&] { run_job({bases, Mode::global}, 1); }, yoke::testing::throws<BadInput>("is damaged")) << offset;
  }
}

}  // namespace
}  // namespace yoke::align
