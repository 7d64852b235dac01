// Tests the dependencies that `AccessMap` derives from buffer accesses, and that the map stays small.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "core/dependencies.hpp"
#include "support/property.hpp"

namespace yoke::testing {
namespace {

using detail::AccessMap;
using detail::Node;

/// A graph of tasks that each access one range of the same buffer. A test completes them in any order that the map
/// allows.
struct AccessGraph {
  struct Task : Node {
    AccessMap::Access access;
    bool ready = false;
  };

  void add(const AccessMap::Access& access) {
    const auto task = live.emplace_back(std::make_shared<Task>());
    task->access = access;
    task->hold();
    map.add(task, access);
    task->ready = task->release();
  }

  void end(std::size_t index) {
    live.at(index)->retire([](Node& dependant) { static_cast<Task&>(dependant).ready = true; });
    live.erase(live.begin() + static_cast<std::ptrdiff_t>(index));
  }

  bool conflicts_with_an_earlier(std::size_t index) const {
    const AccessMap::Access& a = live[index]->access;
    return std::any_of(live.begin(), live.begin() + static_cast<std::ptrdiff_t>(index), [&](const auto& earlier) {
      const AccessMap::Access& b = earlier->access;
      return (a.writes || b.writes) && std::max(a.begin, b.begin) < std::min(a.end, b.end);
    });
  }

  AccessMap map;
  std::deque<std::shared_ptr<Task>> live;
};

TEST(AccessMap, ATaskIsReadyExactlyWhenNoEarlierOneConflictsWithIt) {
  EXPECT_TRUE(holds(
      [] {
        AccessGraph graph;
        for (int step = 0; step < 150; ++step) {
          const auto begin = any_between<std::size_t>(0, 24);
          const bool writes = any_between(0, 3) == 0;
          graph.add({begin, begin + any_between<std::size_t>(0, 12), !writes, writes});
          while (graph.live.size() > 8) {
            const auto chosen = any_between<std::size_t>(0, 8);
            graph.end(graph.live[chosen]->ready ? chosen : 0);
          }
          for (std::size_t i = 0; i < graph.live.size(); ++i) {
            RC_ASSERT(graph.live[i]->ready != graph.conflicts_with_an_earlier(i));
          }
        }
      },
      30));
}

TEST(AccessMap, StaysInProportionToTheLiveTasks) {
  AccessGraph graph;
  for (std::size_t i = 0; i < 10'000; ++i) {
    graph.add({.begin = i, .end = i + 1, .writes = true});
    if (graph.live.size() > 10) graph.end(0);
    ASSERT_LT(graph.map.segment_count(), 100);
  }
}

// Without merging, each query of a database that was written in pieces would cost one step per piece.
TEST(AccessMap, SegmentsMergeAgainUnderContinuousReading) {
  AccessGraph graph;
  for (std::size_t i = 0; i < 100; ++i) graph.add({.begin = i, .end = i + 1, .writes = true});
  for (int i = 0; i < 1000; ++i) {
    graph.add({.begin = 0, .end = 100, .reads = true});
    graph.end(0);
  }
  EXPECT_EQ(graph.map.segment_count(), 1);
}

}  // namespace
}  // namespace yoke::testing
