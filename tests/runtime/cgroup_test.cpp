// Tests how cgroup limits are read, and the default budgets that follow from them.

#include "cpu/limits.hpp"
#include "support/files.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {
namespace {

using ::testing::Optional;

/// Builds fake `proc` and `sys` trees in a scratch folder.
class Cgroup : public ::testing::Test {
 protected:
  void join(std::string_view memberships) const { put("proc/self/cgroup", memberships); }
  void set(const std::string& file, std::string_view value) const { put("sys/fs/cgroup/" + file, value); }
  cpu::CgroupLimits limits() const { return cpu::read_cgroup_limits(root_.path()); }

 private:
  void put(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    root_.write(name, content);
  }

  ScratchFolder root_;
};

TEST_F(Cgroup, WithoutOneThereIsNoLimit) {
  EXPECT_EQ(limits().cores, std::nullopt);
  EXPECT_EQ(limits().memory_bytes, std::nullopt);
}

TEST_F(Cgroup, Version2GivesTheTightestLimitsOfTheGroupAndItsAncestors) {
  join("0::/jobs/7\n");
  set("jobs/cpu.max", "300000 100000\n");
  set("jobs/memory.max", "2000\n");
  set("jobs/7/cpu.max", "400000 50000\n");
  set("jobs/7/memory.max", "1000\n");
  set("jobs/8/cpu.max", "100000 100000\n");
  EXPECT_THAT(limits().cores, Optional(3));
  EXPECT_THAT(limits().memory_bytes, Optional(1000));
}

TEST_F(Cgroup, Version1GivesTheLimitsOfEachController) {
  join("5:memory:/a\n4:cpu,cpuacct:/b:c\n1:name=systemd:/\n0::/\n");
  set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  set("memory/a/memory.limit_in_bytes", "8589934592\n");
  set("cpu,cpuacct/b:c/cpu.cfs_quota_us", "200000\n");
  set("cpu,cpuacct/b:c/cpu.cfs_period_us", "100000\n");
  EXPECT_THAT(limits().cores, Optional(2));
  EXPECT_THAT(limits().memory_bytes, Optional(std::size_t{8} << 30));
}

TEST_F(Cgroup, Version1IsFoundWhereControllersAreListedInAnotherOrderThanMounted) {
  join("4:cpuacct,cpu:/\n");
  set("cpu/cpu.cfs_quota_us", "200000\n");
  set("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_THAT(limits().cores, Optional(2));
}

TEST_F(Cgroup, AContainerFindsItsGroupMountedAtTheTop) {
  join("3:memory:/docker/0123abcd\n");
  set("memory/memory.limit_in_bytes", "4096\n");
  EXPECT_THAT(limits().memory_bytes, Optional(4096));
}

TEST_F(Cgroup, AQuotaRoundsDownButNotBelowOneCore) {
  join("0::/\n");
  set("cpu.max", "290000 100000\n");
  EXPECT_THAT(limits().cores, Optional(2));
  set("cpu.max", "10000 100000\n");
  EXPECT_THAT(limits().cores, Optional(1));
}

TEST_F(Cgroup, TheCoreBudgetIsTheSmallerOfMaskAndQuota) {
  EXPECT_EQ(cpu::core_budget(8, limits()), 8);
  join("0::/\n");
  set("cpu.max", "400000 100000\n");
  EXPECT_EQ(cpu::core_budget(8, limits()), 4);
  EXPECT_EQ(cpu::core_budget(3, limits()), 3);
}

// NOLINTBEGIN(concurrency-mt-unsafe): this test has one thread
TEST_F(Cgroup, TheEnvironmentCanLowerTheCoreBudget) {
  setenv("YOKE_THREADS", "3", 1);
  EXPECT_EQ(cpu::core_budget(8, limits()), 3);
  EXPECT_EQ(cpu::core_budget(2, limits()), 2);
  for (const char* bad : {"0", "-1", "two"}) {
    setenv("YOKE_THREADS", bad, 1);
    EXPECT_THROW(cpu::core_budget(8, limits()), InvalidArgument);
  }
  unsetenv("YOKE_THREADS");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(Cgroup, TheMemoryBudgetIsThreeQuartersOfTheSmallerOfMachineAndLimit) {
  EXPECT_EQ(cpu::memory_budget(8000, limits()), 6000);
  join("0::/\n");
  set("memory.max", "4000\n");
  EXPECT_EQ(cpu::memory_budget(8000, limits()), 3000);
  EXPECT_EQ(cpu::memory_budget(2000, limits()), 1500);
}

TEST_F(Cgroup, UnlimitedAndMalformedValuesSetNoLimit) {
  join("1:cpu:/\n0::/\n");
  set("cpu/cpu.cfs_quota_us", "-1\n");
  set("cpu/cpu.cfs_period_us", "100000\n");
  set("memory.max", "max\n");
  for (const char* value : {"max 100000\n", "100000 0\n", "100000\n", "", "many"}) {
    set("cpu.max", value);
    EXPECT_EQ(limits().cores, std::nullopt) << value;
  }
  EXPECT_EQ(limits().memory_bytes, std::nullopt);
}

}  // namespace
}  // namespace yoke::testing
