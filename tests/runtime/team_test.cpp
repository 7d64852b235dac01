// Tests the parallel calls, barriers, reductions and scratch of a CPU team.

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

class EveryTeamSize : public ::testing::TestWithParam<unsigned> {};

TEST_P(EveryTeamSize, RunCallsEachMemberOnceOnAThreadOfItsOwn) {
  on_team(GetParam(), [](Team& team) {
    ASSERT_EQ(team.size(), GetParam());
    std::vector<std::thread::id> threads(team.size());
    std::vector<int> calls(team.size());
    for (int i = 0; i < 100; ++i) {
      team.run([&](unsigned member) {
        threads.at(member) = std::this_thread::get_id();
        ++calls.at(member);
      });
    }
    EXPECT_THAT(calls, Each(100));
    EXPECT_EQ(threads[0], std::this_thread::get_id());
    EXPECT_THAT(std::set(threads.begin(), threads.end()), SizeIs(team.size()));
  });
}

TEST_P(EveryTeamSize, HelpersThatBeginAreWaitedForAndOthersLeftOut) {
  on_team(GetParam(), [](Team& team) {
    std::vector<int> calls(team.size());
    std::atomic<unsigned> begun = 0;
    team.run_with_helpers([&](unsigned member) {
      ++begun;
      EXPECT_TRUE(member > 0 || eventually([&] { return begun == team.size(); }));
      if (member > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      ++calls[member];
    });
    EXPECT_THAT(calls, Each(1));

    const auto leaves_one_out = [&] {
      std::vector<int> came(team.size());
      team.run_with_helpers([&](unsigned member) { ++came[member]; });
      EXPECT_EQ(came[0], 1);
      return team.size() == 1 || came.back() == 0;
    };
    EXPECT_TRUE(eventually(leaves_one_out));
    for (int round = 0; round < 2000; ++round) leaves_one_out();
    team.run([&](unsigned member) { ++calls[member]; });
    EXPECT_THAT(calls, Each(2));
  });
}

TEST_P(EveryTeamSize, NoMemberPassesABarrierBeforeAllHaveArrived) {
  on_team(GetParam(), [](Team& team) {
    std::vector<int> rounds(team.size());
    team.run([&](unsigned member) {
      for (int round = 1; round <= 100; ++round) {
        rounds[member] = round;
        team.barrier();
        EXPECT_THAT(rounds, Each(round));
        team.barrier();
      }
    });
  });
}

TEST_P(EveryTeamSize, ParallelForCoversEachIndexOnceInEvenPieces) {
  on_team(GetParam(), [](Team& team) {
    for (const std::size_t count : {0, 1, 2, 4, 5, 6, 1001}) {
      std::vector<int> visits(count);
      team.parallel_for(count, [&](std::size_t begin, std::size_t end) {
        EXPECT_LT(begin, end);
        EXPECT_LE(end - begin - count / team.size(), 1);
        for (std::size_t i = begin; i < end; ++i) ++visits.at(i);
      });
      EXPECT_THAT(visits, Each(1));
    }
  });
}

TEST_P(EveryTeamSize, AReductionGivesTheBitsOfASequentialFoldOverItsBlocks) {
  std::mt19937 random(1);
  std::vector<float> values(10'007);
  for (float& value : values)
    value = std::ldexp(static_cast<float>(random() % 2001) - 1000, static_cast<int>(random() % 20) - 10);
  const auto sum = [&](std::size_t begin, std::size_t end) {
    float total = 0;
    for (std::size_t i = begin; i < end; ++i) total += values[i];
    return total;
  };
  float expected = 0.5F;
  for (std::size_t begin = 0; begin < values.size(); begin += 64)
    expected += sum(begin, std::min(begin + 64, values.size()));
  ASSERT_NE(expected, 0.5F + sum(0, values.size())) << "the order of these sums must matter";

  on_team(GetParam(), [&](Team& team) {
    const float total = team.reduce(values.size(), 64, 0.5F, sum, std::plus<>());
    EXPECT_EQ(std::bit_cast<std::uint32_t>(total), std::bit_cast<std::uint32_t>(expected));
  });
}

TEST_P(EveryTeamSize, AReductionFoldsFromTheFirstBlockToTheLast) {
  on_team(GetParam(), [](Team& team) {
    const auto name = [](std::size_t begin, std::size_t end) { return fmt::format(" {}-{}", begin, end); };
    EXPECT_EQ(team.reduce(7, 3, std::string(">"), name, std::plus<>()), "> 0-3 3-6 6-7");
    EXPECT_EQ(team.reduce(2, 0, std::string(">"), name, std::plus<>()), "> 0-1 1-2");
    EXPECT_EQ(team.reduce(2, SIZE_MAX, std::string(">"), name, std::plus<>()), "> 0-2");
    EXPECT_EQ(team.reduce(0, 3, std::string(">"), name, std::plus<>()), ">");
  });
}

TEST_P(EveryTeamSize, AnyMembersExceptionFreesTheOthersFromABarrierAndLeavesTheTeamUsable) {
  on_team(GetParam(), [](Team& team) {
    for (unsigned thrower = 0; thrower < team.size(); ++thrower) {
      const auto fail_or_wait = [&](unsigned member) {
        if (member == thrower) throw BadInput(fmt::format("member {}", member));
        team.barrier();
        ADD_FAILURE() << "passed a barrier that one member never reached";
      };
      EXPECT_THAT([&] { team.run(fail_or_wait); }, throws<BadInput>(fmt::format("member {}", thrower)));

      std::atomic<unsigned> arrived = 0;
      team.run([&](unsigned) {
        ++arrived;
        team.barrier();
        EXPECT_EQ(arrived, team.size());
      });
    }
  });
}

TEST_P(EveryTeamSize, ScratchAreasAreAlignedAndDisjoint) {
  const auto check = [](Team& team) {
    std::vector areas{team.scratch()};
    EXPECT_EQ(areas[0].size(), 100);
    for (unsigned member = 0; member < team.size(); ++member) {
      EXPECT_EQ(areas.emplace_back(team.scratch(member)).size(), 65);
    }
    for (std::size_t i = 0; i < areas.size(); ++i) std::ranges::fill(areas[i], static_cast<std::byte>(i));
    for (std::size_t i = 0; i < areas.size(); ++i) {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(areas[i].data()) % 64, 0);
      EXPECT_EQ(std::ranges::count(areas[i], static_cast<std::byte>(i)), areas[i].size());
    }
    EXPECT_THROW(team.scratch(team.size()), InvalidArgument);
  };
  on_team(GetParam(), check, {.scratch_bytes = 100, .scratch_bytes_per_thread = 65});
}

TEST_P(EveryTeamSize, ParallelCallsDoNotNestAndABarrierNeedsOne) {
  const auto nest = [](Team& team) { team.run([&](unsigned) { team.run([](unsigned) {}); }); };
  EXPECT_THAT([&] { on_team(GetParam(), nest); }, throws<InvalidOperation>("nest"));
  EXPECT_THAT([&] { on_team(GetParam(), [](Team& team) { team.barrier(); }); }, throws<InvalidOperation>("barrier"));
}

TEST_P(EveryTeamSize, CancellationSeenByOneMemberStopsThemAll) {
  const Device device = open_embedded({.threads = GetParam()});
  const Gate gate;
  const auto endless = [&](Team& team) {
    arrive_at(gate.id());
    team.run([&](unsigned member) {
      eventually([&] {
        if (member == team.size() - 1) team.throw_if_cancelled();
        team.barrier();
        return false;
      });
    });
  };
  const Event task = device.submit(closure(endless).threads(GetParam()));
  gate.await_arrivals();
  task.cancel();
  EXPECT_THROW(task.wait(), Cancelled);
}

INSTANTIATE_TEST_SUITE_P(Team, EveryTeamSize, ::testing::Values(1, 2, 3, 5), ::testing::PrintToStringParamName());

TEST(Team, StartsOnlyWhenAllItsCoresAreFree) {
  const Device device = open_embedded({.threads = 3});
  const Gate one_core;
  const Gate whole_team;
  device.submit(test_kernels::hold, one_core.id());
  one_core.await_arrivals();
  const auto meet = [id = whole_team.id()](Team& team) { team.run([&](unsigned) { pass_through(id); }); };
  device.submit(closure(meet).threads(3));
  device.submit(test_kernels::nothing().threads(2)).wait();  // this can run, so the waiting team holds no core

  EXPECT_EQ(whole_team.arrivals(), 0);
  one_core.open();
  whole_team.await_arrivals(3);
}

TEST(Team, ShrinksUntilItsMembersScratchFits) {
  const Device device = open_embedded({.threads = 4, .memory_bytes = 64 * kib});
  device.run(closure([](Team& team) { EXPECT_EQ(team.size(), 2); },
                     {.work = 1, .max_threads = any_threads, .scratch_bytes_per_thread = 30 * kib}));
}

}  // namespace
}  // namespace yoke::testing
