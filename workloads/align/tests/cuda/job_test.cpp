// Tests that whole jobs give the same hits on a GPU as on the CPU. On a real GPU the inputs are scaled up to fill it.

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/gpu.hpp"
#include "support/patience.hpp"
#include "tests/job_support.hpp"

namespace yoke::align::test_support {
namespace {

class GpuJobs : public testing::WithTestData {
 protected:
  void SetUp() override {
    if (!testing::has_gpu()) GTEST_SKIP() << testing::no_gpu;
    gpu = open_gpu({});
    scale = testing::is_emulated(*gpu) ? 1 : 12;
  }

  static Device open_gpu(DeviceOptions options) {
    register_kernels(options.kernels);
    return open("cuda:0", options);
  }

  /// Expects `job(aligner, sink)` to deliver at least one hit, and the same hits on `devices` as on the CPU.
  template <class Job>
  void expect_as_on_cpu(const Pool& devices, const Options& options, const Job& job) const {
    const auto rows_on = [&](const Pool& pool) {
      return rows_of([&](const HitSink& sink) { job(Aligner(pool, options), sink); });
    };
    const std::vector<HitRow> expected = rows_on(cpu);
    ASSERT_FALSE(expected.empty());
    EXPECT_EQ(rows_on(devices), expected);
  }

  static auto pairing(std::size_t count, std::size_t longest) {
    return [=](const Aligner& aligner, const HitSink& sink) {
      aligner.align_pairs(*list_sequences(dna_family(1, count, longest), "queries"),
                          *list_sequences(dna_family(2, count, longest), "targets"), sink);
    };
  }

  static auto searching(std::size_t queries, std::size_t targets, std::size_t longest) {
    return [=](const Aligner& aligner, const HitSink& sink) {
      Database(aligner, *list_sequences(dna_family(3, targets, longest), "targets"))
          .search(*list_sequences(dna_family(4, queries, longest), "queries"), 3, sink);
    };
  }

  const Device cpu = alignment_device({});
  std::optional<Device> gpu;
  std::size_t scale = 1;
};

TEST_F(GpuJobs, PairsOnBothStrandsInEveryMode) {
  for (const Mode mode : {Mode::local, Mode::global, Mode::semiglobal, Mode::infix}) {
    const Options options{.scoring = dna_scoring(2, -3, 5, 2), .mode = mode, .both_strands = true};
    expect_as_on_cpu(*gpu, options, pairing(8 * scale, 400 * scale));
  }
}

TEST_F(GpuJobs, FurtherHitsCirclesAndTranslation) {
  const Options circles{.scoring = dna_scoring(2, -3, 7, 2), .hits = 2, .circular = true, .mapping = true};
  expect_as_on_cpu(*gpu, circles, searching(2 * scale, 4 * scale, 120));
  const Options translated{.scoring = default_scoring(Alphabet::protein), .translate = Translate::both};
  expect_as_on_cpu(*gpu, translated, searching(2 * scale, 4 * scale, 120));
}

TEST_F(GpuJobs, ManyShortPairs) {
  for (const bool score_only : {false, true}) {
    expect_as_on_cpu(*gpu, {.scoring = dna_scoring(2, -1, 1, 1), .score_only = score_only},
                     pairing(100 * scale * scale, 40 + 10 * scale));
  }
}

TEST_F(GpuJobs, SearchUnderAMatrix) {
  const Options options{.scoring = {*Substitution::named("BLOSUM62"), 12, 1}};
  expect_as_on_cpu(*gpu, options, searching(3 * scale, 40 * scale * scale, 100 * scale));
}

TEST_F(GpuJobs, ADatabaseLargerThanTheBudgetIsStreamed) {
  const Options options{.scoring = dna_scoring(2, -3, 5, 2), .score_only = true};
  const Device small = open_gpu({.memory_bytes = 256 << 10});
  ASSERT_FALSE(Database(Aligner(small, options), *list_sequences(dna_family(3, 600, 100), "targets")).resident());
  expect_as_on_cpu(small, options, searching(2, 600, 100));
}

TEST_F(GpuJobs, APoolOfCpuAndGpuUsesBoth) {
  const Device small = open_gpu({.memory_bytes = 1 << 20});  // little memory makes the tasks small
  expect_as_on_cpu(Pool({{alignment_device({.memory_bytes = 1 << 20}), 1.0}, {small, 1.0}}),
                   {.scoring = dna_scoring(2, -1, 1, 1)}, pairing(400, 60));
  EXPECT_GT(small.status().memory_peak_bytes, 0);
}

TEST_F(GpuJobs, AnEndlessPairStopsWhenCancelled) {
  // Even a real GPU would need minutes for this pair.
  const std::string sequence(testing::is_emulated(*gpu) ? 100'000 : 20'000'000, 'A');
  for (const bool score_only : {false, true}) {
    const std::stop_source stop;
    const Aligner aligner(*gpu, {.scoring = dna_scoring(2, -1, 1, 1),
                                 .score_only = score_only,
                                 .on_progress =
                                     [&](const Progress& /*progress*/) {
                                       if (gpu->status().running > 0) stop.request_stop();
                                     },
                                 .stop = stop.get_token()});
    EXPECT_THROW(aligner.align(sequence, sequence), Cancelled);
    EXPECT_TRUE(testing::eventually([&] { return gpu->status().running == 0; }));
  }
  EXPECT_EQ(Aligner(*gpu, {.scoring = dna_scoring(2, -1, 1, 1)}).align("ACGT", "ACGT").score, 8);
}

class GpuJobsOnRealData : public GpuJobs {
 protected:
  void SetUp() override {
    GpuJobs::SetUp();
    if (!IsSkipped()) WithTestData::SetUp();  // NOLINT(bugprone-parent-virtual-call): only these need the data
  }

  /// Returns the records of a test file. On the emulated GPU it returns only the first `few`.
  std::unique_ptr<SequenceSource> records(std::string_view file, std::size_t few) const {
    auto all = read_sequences(testing::test_data() / "align" / file);
    if (!testing::is_emulated(*gpu)) return all;
    std::vector<Sequence> first(few);
    std::ranges::generate(first, [&] { return all->next().value(); });
    return list_sequences(first);
  }

  void expect_pairs_as_on_cpu(const std::string& name, std::size_t few, const Options& options) const {
    expect_as_on_cpu(*gpu, options, [&](const Aligner& aligner, const HitSink& sink) {
      aligner.align_pairs(*records(name + "_a.fa.gz", few), *records(name + "_b.fa.gz", few), sink);
    });
  }

  const Scoring blosum{*Substitution::named("BLOSUM62"), 12, 1};
};

TEST_F(GpuJobsOnRealData, PairsOfReadsAndOfProteins) {
  for (const Mode mode : {Mode::local, Mode::global, Mode::semiglobal, Mode::infix}) {
    for (const bool score_only : {false, true}) {
      expect_pairs_as_on_cpu("readpairs", 8, {dna_scoring(1, -4, 7, 1), mode, false, score_only});
      expect_pairs_as_on_cpu("protein_pairs", 3, {blosum, mode, false, score_only});
    }
  }
}

TEST_F(GpuJobsOnRealData, TheThesisPairs) { expect_pairs_as_on_cpu("thesis", 1, {dna_scoring(2, -1, 1, 1)}); }

TEST_F(GpuJobsOnRealData, ProteinSearch) {
  expect_as_on_cpu(*gpu, {blosum}, [&](const Aligner& aligner, const HitSink& sink) {
    Database(aligner, *records("protein_db.fa.gz", 40)).search(*records("protein_queries.fa", 2), 10, sink);
  });
}

TEST_F(GpuJobsOnRealData, ReadsAgainstTheirReference) {
  expect_as_on_cpu(
      *gpu, {dna_scoring(1, -4, 7, 1), Mode::infix, true}, [&](const Aligner& aligner, const HitSink& sink) {
        Database(aligner, *records("reads_ref.fa", 1)).align_all(*records("reads_simulated.fq.gz", 1), sink);
      });
}

}  // namespace
}  // namespace yoke::align::test_support
