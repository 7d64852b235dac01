// Tests of loops, dependences, lines and reductions. They run on each kind of machine.

#include "grid/every_machine.hpp"

namespace yoke::testing {
namespace {

using grid::Array;
using grid::Layout;
using grid::Loop;
using grid::Order;

TEST_P(EveryMachine, LoopVisitsEachPointOnceHoweverItIsCollapsed) {
  const Array<std::int32_t, 4> array(random_layout<4>({3, 4, 5, 37}));
  const grid::Box<4> box{{0, 1, 1, 2}, {3, 4, 4, 37}};
  const Loop loop(array.layout(), box);
  constexpr int timed_runs = 16;
  for (unsigned axes = 0; axes <= 4; ++axes) add_indices(loop.collapse(axes), array);
  for (int run = 0; run < timed_runs; ++run) add_indices(loop, array);
  std::vector<std::int32_t> expected;
  for (int a = 0; a < 3; ++a) {
    for_each_point({{}, {4, 5, 37}}, [&](Index b, Index c, Index d) {
      const bool inside = box.contains({{a, b, c, d}, {a + 1, b + 1, c + 1, d + 1}});
      expected.push_back(
          inside ? static_cast<std::int32_t>((5 + timed_runs) * (((Index{a} * 100 + b) * 100 + c) * 100 + d)) : 0);
    });
  }
  EXPECT_EQ(array.read(), expected);
  EXPECT_THAT([&] { add_indices(loop.collapse(5), array); }, throws<InvalidArgument>("4 axes cannot collapse 5"));
}

TEST_P(EveryMachine, StencilOverCutsOfOnesOwnMatchesTheSerialLoop) {
  // The first device gets the last rows, and each of the others gets two.
  const auto parts = static_cast<Index>(machine().shares().size());
  const grid::Point<3> extents{2 * parts + 5, 3, 4};
  std::vector<grid::Box<3>> boxes{{{2 * parts - 2, 0, 0}, extents}};
  for (Index left = parts - 1; left > 0; --left) boxes.push_back({{2 * left - 2, 0, 0}, {2 * left, 3, 4}});
  const auto layout = Layout<3>::of_boxes(machine(), extents, boxes);
  const Array<Word, 3> from(layout, {{1, 1, 1}, true, {true, true, true}});
  const Array<Word, 3> to(layout);
  std::vector<Word> values = fill_at_random(from);
  from.renew_shadows();
  hash_neighbourhoods(Loop(layout), from, to);
  std::vector<Word> expected;
  for_each_point(layout.box(), [&](Index i, Index j, Index k) {
    expected.push_back(hash_neighbourhood(PeriodicView<Word>{&values, extents}, i, j, k));
  });
  EXPECT_EQ(to.read(), expected);

  ++boxes[0].begin[0];
  EXPECT_THROW(Layout<3>::of_boxes(machine(), extents, boxes), InvalidArgument);
}

TEST_P(EveryMachine, PeriodicStencilMatchesTheSerialLoop) {
  for (int round = 0; round < 8; ++round) {
    const Layout<3> layout = random_layout<3>({random_between(1, 6), random_between(1, 6), random_between(1, 40)});
    const Array<Word, 3> from(layout, {{1, 1, 1}, true, {true, true, true}});
    const Array<Word, 3> to(layout);
    std::vector<Word> values = fill_at_random(from);
    from.renew_shadows();
    hash_neighbourhoods(round % 2 == 0 ? Loop(layout) : Loop(layout).checked(), from, to);
    std::vector<Word> expected;
    for_each_point(layout.box(), [&](Index i, Index j, Index k) {
      expected.push_back(hash_neighbourhood(PeriodicView<Word>{&values, layout.box().end}, i, j, k));
    });
    EXPECT_EQ(to.read(), expected) << round;
  }
}

TEST_P(EveryMachine, DependencesGiveTheSerialResultInEveryDirection) {
  const bool is_small = is_emulated(machine().devices().back());
  for (int directions = 1; directions < 27; directions += is_small ? 3 : 1) {
    SCOPED_TRACE(directions);
    const std::array orders{Order(directions % 3), Order(directions / 3 % 3), Order(directions / 9)};
    // The larger box has enough points for a pipeline of several stages.
    const bool is_staged = is_small ? directions == 1 : directions % 2 == 0;
    const Layout<3> layout = random_layout<3>(is_staged ? grid::Point<3>{20, 15, 72} : grid::Point<3>{8, 9, 7});
    const Array<Word, 3> array(layout, {{2, 2, 2}, true});
    std::vector<Word> values = fill_at_random(array);
    const PeriodicView<Word> u{&values, layout.box().end};
    const Loop loop(layout, layout.box().inner(2));
    for (const Loop<3>& variant : {loop, is_staged ? loop : loop.checked()}) {
      Word total = 0;
      const auto visit = [&](Index i, Index j, Index k) {
        total += u(i, j, k) = hash_along_orders(u, orders, i, j, k);
      };
      for_each_point(layout.box().inner(2), visit, orders);
      EXPECT_EQ(sweep(variant, orders, array), total);
    }
    EXPECT_TRUE(array.read() == values);
  }
}

TEST_P(EveryMachine, BandWithUncutRowsMatchesTheSerialLoop) {
  const Layout<3> layout(randomly_weighted(), {9, 40, 100}, {0});
  const Array<Word, 3> array(layout, {{1, 0, 0}});
  std::vector<Word> values = fill_at_random(array);
  const PeriodicView<Word> u{&values, layout.box().end};
  for (const Loop<3>& loop : {Loop(layout, layout.box().inner()), Loop(layout, layout.box().inner()).checked()}) {
    sweep_fronts(loop.band(-3, 70), array);
    for_each_point(layout.box().inner(), [&](Index i, Index j, Index k) {
      if (k - j >= -3 && k - j < 70) u(i, j, k) = hash_previous_front(u, i, j, k);
    });
  }
  EXPECT_TRUE(array.read() == values);
}

/// Applies one sweep of the recurrence of `sweep_lines` to the elements of a line.
void sweep_serially(std::span<Word*> line) {
  std::array<Word, 2> last{};
  for (Word* element : line) last = {* element = hash_combine(hash_combine(*element, last[0]), last[1]), last[0]};
}

TEST_P(EveryMachine, LinesSweepForwardAndBackAlongAnyAxis) {
  for (std::size_t round = 0; round < 18; ++round) {
    const std::size_t axis = round % 3;
    // The larger box has more stages than the pipeline has buffers, so the buffers are reused.
    const grid::Point<3> extents =
        round < 9 ? grid::Point<3>{random_between(3, 8), random_between(3, 20), random_between(3, 36)}
                  : grid::Point<3>{62, 60, 64};
    if (round >= 9 && (round % 4 != 0 || is_emulated(machine().devices().back()))) continue;
    const Layout<3> layout(randomly_weighted(), extents, {round < 9 ? round / 3 : axis});
    const Array<Word, 3> array(layout);
    std::vector<Word> values = fill_at_random(array);
    const grid::Box<3> box = layout.box().inner();
    sweep_lines(axis, box, array);
    for_each_point(box.with(axis, 0, 1), [&](Index i, Index j, Index k) {
      std::vector<Word*> line;
      for (grid::Point<3> p{i, j, k}; ++p[axis] < box.end[axis];)
        line.push_back(&PeriodicView<Word>{&values, extents}(p[0], p[1], p[2]));
      for (int sweep = 0; sweep < 4; ++sweep, std::ranges::reverse(line)) sweep_serially(line);
    });
    EXPECT_TRUE(array.read() == values) << round;
  }
}

TEST_P(EveryMachine, StridedAlignmentServesMultigridDownToTwoPoints) {
  const grid::Shadows<1> shadows{.width = {1}, .periodic = {true}};
  Layout<1> fine_layout(randomly_weighted(), {64});
  for (Index size = 64; size > 2; size /= 2) {
    const Layout<1> coarse_layout = fine_layout.aligned({size / 2}, {{{.axis = 0, .stride = 2, .offset = 1}}});
    const Array<double, 1> fine(fine_layout, shadows);
    const std::vector<double> values = fill_at_random(fine);
    restrict_and_prolong(fine, Array<double, 1>(coarse_layout, shadows));

    const auto weighted = [&](Index odd) {
      return values[(odd + size - 1) % size] + 2 * values[odd % size] + values[(odd + 1) % size];
    };
    std::vector<double> expected;
    for (Index i = 0; i < size; ++i)
      expected.push_back(i % 2 == 1 ? 2 * weighted(i) : weighted(i + size - 1) + weighted(i + 1));
    EXPECT_EQ(fine.read(), expected) << size;
    fine_layout = coarse_layout;
  }
}

TEST_P(EveryMachine, OnlyOnSelectsTheKindOfDevice) {
  const Layout<1> layout(machine(), {50});
  const Array<Index, 1> array(layout);
  const auto square = [](Index i, auto before, auto after) { after(i) = before(i) + i * i; };
  Loop(layout).only_on(DeviceKind::cpu).run(square, read(array), write(array));
  EXPECT_THAT(array.read({{48}, {50}}), ElementsAre(48 * 48, 49 * 49));

  const Array<std::int32_t, 4> cells(Layout<4>(machine(), {9, 1, 1, 1}));
  const auto on_gpu = [&] { add_indices(Loop(cells.layout()).only_on(DeviceKind::cuda), cells); };
  if (machine().devices().back().info().kind == DeviceKind::cpu) {
    EXPECT_THAT(on_gpu, throws<InvalidArgument>(YOKE_HAS_CUDA != 0 ? "devices include none" : "no code for a GPU"));
    return;
  }
  on_gpu();
  EXPECT_THAT(cells.read({{1}, {3, 1, 1, 1}}), ElementsAre(1'000'000, 2'000'000));
  EXPECT_THAT([&] { Loop(layout).run(square, read(array), write(array)); },
              throws<InvalidArgument>("no code for a GPU", "YOKE_BODY"));
}

/// Writes `values` to a new array and runs `reduce` on it.
class ReductionRun {
 public:
  ReductionRun(const Layout<2>& layout, const std::vector<double>& values, Reductions initial = {}) : result(initial) {
    const Array<double, 2> array(layout);
    array.write(array.box(), values);
    reduce(Loop(layout), array, result);
  }

  Reductions result;
};

TEST_P(EveryMachine, SumIsExactWhereAPlainOneCancels) {
  std::vector<double> values;
  for (int pair = 0; pair < 450; ++pair) {
    const double large =
        std::ldexp(static_cast<double>(random_between(1, Index{1} << 53)), static_cast<int>(random_between(-30, 5)));
    values.insert(values.end(), {large, -large, 0x1p-20});
  }
  std::shuffle(values.begin(), values.end(), random);
  EXPECT_EQ(ReductionRun(random_layout<2>({3, 450}), values, {.sum = 2}).result.sum, 2 + 450 * 0x1p-20);
  EXPECT_EQ(ReductionRun(random_layout<2>({1, 3}), {1e308, 1e308, -1e308}).result.sum, 1e308);
  EXPECT_EQ(ReductionRun(random_layout<2>({1, 3}), {5e-324, 5e-324, 5e-324}).result.sum, 1.5e-323);
}

TEST_P(EveryMachine, ReductionsHaveTheSameBitsForAnySplit) {
  std::vector<double> values;
  long double sum = 0;
  long double product = 1;
  for (int pair = 0; pair < 1050; ++pair) {
    const double value = std::exp2(std::uniform_real_distribution(-90.0, 90.0)(random));
    values.insert(values.end(), {value, -1.001 / value});
    sum += static_cast<long double>(value) + values.back();
    product *= static_cast<long double>(value) * values.back();
  }
  std::ranges::sort(values);  // a plain product would overflow
  const Reductions first = ReductionRun(Layout<2>(machine(), {7, 300}, grid::replicated), values).result;
  EXPECT_NEAR(first.sum, static_cast<double>(sum), 1e-15 * values.back());
  EXPECT_DOUBLE_EQ(first.product, static_cast<double>(product));
  for (int round = 0; round < 4; ++round) {
    std::shuffle(values.begin(), values.end(), random);
    const Reductions again = ReductionRun(random_layout<2>({7, 300}), values).result;
    EXPECT_EQ(again.sum, first.sum);
    EXPECT_EQ(again.product, first.product);
  }
}

TEST_P(EveryMachine, MinAndMaxFindTheFirstLocationAndIncludeTheVariable) {
  std::vector<double> values(std::size_t{5} * 300, 1);
  values[299] = values[300] = values[1400] = 7;
  values[777] = values[901] = -2;
  for (int round = 0; round < 4; ++round) {
    const Reductions found = ReductionRun(random_layout<2>({5, 300}), values, {.signs = {10, 0}}).result;
    EXPECT_EQ(found.greatest, 7);
    EXPECT_THAT(found.max_location, ElementsAre(0, 299));
    EXPECT_EQ(found.least, -2);
    EXPECT_THAT(found.min_location, ElementsAre(2, 177));
    EXPECT_EQ(found.product, 7 * 7 * 7 * 4);
    EXPECT_THAT(found.signs, ElementsAre(12, 1498));
  }
  const Reductions unbeaten = ReductionRun(random_layout<2>({5, 300}), values, {.greatest = 7}).result;
  EXPECT_THAT(unbeaten.max_location, ElementsAre(-1, -1));
}

TEST_P(EveryMachine, EveryReductionPropagatesNan) {
  std::vector<double> values(600, 1);
  values[10] = INFINITY;
  EXPECT_EQ(ReductionRun(random_layout<2>({2, 300}), values).result.sum, INFINITY);
  values[400] = values[599] = NAN;
  const Reductions found = ReductionRun(random_layout<2>({2, 300}), values).result;
  EXPECT_THAT((std::array<double, 4>{found.sum, found.product, found.greatest, found.least}), Each(::testing::IsNan()));
  EXPECT_THAT(found.max_location, ElementsAre(1, 100));
}

TEST_P(EveryMachine, VectorFollowsOneAxisOfAMatrix) {
  const Layout<2> matrix(randomly_weighted(), {6, 9}, {0, 1});
  const Array<double, 1> columns(matrix.aligned<1>({9}, {{{.axis = 1}}}));
  const auto on_cpu = [](const auto& layout) { return Loop(layout).only_on(DeviceKind::cpu); };
  double once = 0;
  on_cpu(columns.layout())
      .run([](Index j, auto x, auto sum) { sum.take(x(j) = static_cast<double>(j)); }, write(columns), grid::sum(once));
  double all = 0;
  on_cpu(matrix).run([](Index i, Index j, auto x, auto sum) { sum.take(static_cast<double>(i) * x(j)); }, read(columns),
                     grid::sum(all));
  EXPECT_EQ(once, 36);
  EXPECT_EQ(all, 15 * 36);
}

}  // namespace
}  // namespace yoke::testing
