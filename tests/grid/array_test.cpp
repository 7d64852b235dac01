// Tests of shadows, redistribution and host access. They run on each kind of machine.

#include "grid/every_machine.hpp"

namespace yoke::testing {
namespace {

using grid::Array;
using grid::Layout;

/// Counts the elements of this rank's parts, including shadows, that differ from the values in `whole`. It skips edges
/// and corners unless `corners` is set.
template <class T>
int count_wrong_elements(const Array<T, 3>& array, std::vector<T> whole, bool corners) {
  int wrong = 0;
  for (const grid::Part<T, 3>& part : array.parts()) {
    const std::vector<T> held = part.device.download(part.buffer).get();
    auto element = held.begin();
    for_each_point(part.held, [&](Index i, Index j, Index k) {
      const auto off = [&](Index index, int axis) {
        return index < part.owned.begin[axis] || index >= part.owned.end[axis] ? 1 : 0;
      };
      const T found = *element++;
      if (corners || off(i, 0) + off(j, 1) + off(k, 2) < 2)
        wrong += found == PeriodicView<T>{&whole, array.box().end}(i, j, k) ? 0 : 1;
    });
  }
  return wrong;
}

TEST_P(EveryMachine, ShadowsOfAnyWidthGetTheirOwnersValues) {
  for (int round = 0; round < 25; ++round) {
    SCOPED_TRACE(round);
    const grid::Shadows<3> shadows{{random_between(0, 4), random_between(0, 2), random_between(0, 3)},
                                   random_between(0, 1) == 1,
                                   {random_between(0, 1) == 1, random_between(0, 1) == 1, random_between(0, 1) == 1}};
    const Array<std::int16_t, 3> array(
        random_layout<3>({random_between(1, 7), random_between(1, 6), random_between(1, 9)}), shadows);
    for (int renewal = 0; renewal < 2; ++renewal) {
      const std::vector<std::int16_t> values = fill_at_random(array);
      array.renew_shadows();
      EXPECT_EQ(count_wrong_elements(array, values, shadows.corners), 0);
    }
  }
}

TEST_P(EveryMachine, RenewalsOverlapAndUseTheValuesAtTheirStart) {
  const Layout<3> layout(machine(), {9, 8, 7}, {0, 2});
  const Array<float, 3> first(layout, {{1, 1, 1}, true, {true, false, true}});
  const Array<Word, 3> second(layout, {{2, 0, 2}});
  const std::vector<float> first_values = fill_at_random(first);
  const std::vector<Word> second_values = fill_at_random(second);
  first.begin_renewal();
  second.begin_renewal();
  fill_at_random(first);
  EXPECT_THAT([&] { first.begin_renewal(); }, throws<InvalidOperation>("call end_renewal first"));
  EXPECT_EQ(second.read(), second_values);
  second.end_renewal();
  first.end_renewal();
  first.write(first.box(), first_values);
  EXPECT_EQ(count_wrong_elements(first, first_values, true), 0);
  EXPECT_EQ(count_wrong_elements(second, second_values, false), 0);
  EXPECT_THAT([&] { first.end_renewal(); }, throws<InvalidOperation>("needs a begin_renewal"));
}

TEST_P(EveryMachine, RedistributionKeepsEveryElement) {
  const grid::Point<3> extents{7, 5, 6};
  Array<double, 3> array(random_layout(extents), {{1, 1, 1}, true, {true}});
  const std::vector<double> values = fill_at_random(array);
  for (int round = 0; round < 12; ++round) {
    array = array.redistributed(random_layout(extents));
    EXPECT_EQ(array.read(), values);
    EXPECT_EQ(count_wrong_elements(array, values, true), 0);
  }
}

TEST_P(EveryMachine, HostWritesAndReadsAnyBox) {
  const Array<std::int32_t, 2> array(Layout<2>(machine(), {4, 5}, {1}));
  array.write({{1, 1}, {3, 4}}, std::vector{1, 2, 3, 4, 5, 6});
  EXPECT_THAT(array.read({{0, 2}, {3, 5}}), ElementsAre(0, 0, 0, 2, 3, 0, 5, 6, 0));
  const unsigned last = machine().ranks() - 1;
  EXPECT_EQ(array.read({{2, 1}, {3, 3}}, last), machine().rank() == last ? std::vector({4, 5}) : std::vector<int>());
  EXPECT_THAT(array.read({{2, 2}, {2, 5}}), IsEmpty());
  EXPECT_THAT(
      [&] {
        array.read({{0, 0}, {5, 5}});
      },
      throws<InvalidArgument>("[0, 5) x [0, 5) reaches beyond", "[0, 4) x [0, 5)"));
  EXPECT_THAT([&] { array.write(array.box(), std::vector{1}); }, throws<InvalidArgument>("20 elements, but 1"));
}

TEST_P(EveryMachine, LargeArrayIsTransferredInPieces) {
  if (is_emulated(machine().devices().back())) GTEST_SKIP() << "too large for the emulation";
  const Array<Word, 2> array(Layout<2>(machine(), {3, 700'001}, {1}), {{0, 1}});
  const std::vector<Word> values = fill_at_random(array);
  EXPECT_TRUE(array.read() == values);
}

TEST_P(EveryMachine, ArrayWithoutPointsIsHarmless) {
  const Array<Word, 3> array(Layout<3>(machine(), {4, 0, 4}), {{1, 1, 1}, true, {true, true, true}});
  array.renew_shadows();
  hash_neighbourhoods(grid::Loop(array.layout()), array, array);
  EXPECT_THAT(array.read(), IsEmpty());
  EXPECT_THAT(array.parts(), IsEmpty());
}

TEST_P(EveryMachine, OneDeviceOutOfMemoryFailsEveryRank) {
  std::vector<double> weights(machine().shares().size());
  weights.back() = 1;
  const Layout<2> layout(machine().weighted(weights), {Index{1} << 33, Index{1} << 12});
  EXPECT_THAT(([&] { Array<double, 2>{layout}; }),
              throws<OutOfMemory>("cannot hold [0, 8589934592) x [0, 4096)", "281474976710656 bytes"));
}

}  // namespace
}  // namespace yoke::testing
