// Tests how many bytes an alignment copies from the GPU and allocates there. Only the emulated GPU can count them.

#include <gmock/gmock.h>

#include "emulation/control.hpp"
#include "tests/job_support.hpp"

namespace yoke::align::test_support {
namespace {

class GpuTraffic : public ::testing::Test {
 protected:
  static Aligner aligner_with(std::size_t memory_bytes, bool score_only) {
    DeviceOptions options{.memory_bytes = memory_bytes};
    register_kernels(options.kernels);
    emulation::reset();
    return {open("cuda:0", options), {.scoring = dna_scoring(2, -3, 5, 2), .score_only = score_only}};
  }

  RandomResidues random{1, 4};
  const Residues query = random.unrelated(1500);
  const Residues target = random.relative(query, 1500);
};

TEST_F(GpuTraffic, OnlyTheAlignmentComesBack) {
  const Alignment alignment = aligner_with(0, false).align(to_letters(query), to_letters(target));
  ASSERT_GT(alignment.cigar.size(), 50);
  EXPECT_LT(emulation::census().bytes_to_host, 100 + 4 * alignment.cigar.size());
}

TEST_F(GpuTraffic, OnlyTheScoreComesBack) {
  EXPECT_GT(aligner_with(0, true).align(to_letters(query), to_letters(target)).score, 0);
  EXPECT_LT(emulation::census().bytes_to_host, 100);
}

TEST_F(GpuTraffic, TracebackKeepsWithinASmallBudget) {
  const Alignment unlimited = aligner_with(0, false).align(to_letters(query), to_letters(target));
  const std::size_t budget_bytes = emulation::census().peak_device_bytes * 3 / 4;
  EXPECT_EQ(aligner_with(budget_bytes, false).align(to_letters(query), to_letters(target)), unlimited);
  EXPECT_LE(emulation::census().peak_device_bytes, budget_bytes);
}

}  // namespace
}  // namespace yoke::align::test_support
