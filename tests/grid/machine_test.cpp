// Runs the `EveryMachine` tests on CPU devices, and holds the tests that need one particular machine: layouts, errors,
// checked loops, and the grid inside a kernel or on a server.

#include <numeric>

#include "grid/context.hpp"
#include "grid/copy_kernels.hpp"
#include "grid/every_machine.hpp"
#include "support/private_server.hpp"

namespace yoke::testing {

INSTANTIATE_TEST_SUITE_P(Grid, EveryMachine,
                         ::testing::Values(MachineKind{"alone", {"cpu"}}, MachineKind{"team", {"cpu"}, 3},
                                           MachineKind{"several", {"cpu", "cpu@2", "cpu", "cpu@0.5", "cpu"}, 2}),
                         EveryMachine::name_of);

namespace {

using grid::Array;
using grid::Box;
using grid::Layout;
using grid::Loop;
using grid::Machine;

Machine cpus(std::vector<std::string> specs) {
  return Machine({.devices = std::move(specs), .device = {.threads = 1}});
}

TEST(GridLayout, CutsByWeightAlongTheLongestAxis) {
  EXPECT_THAT(Layout<1>(cpus({"cpu", "cpu"}), {23}).boxes(), ElementsAre(Box<1>{{0}, {11}}, Box<1>{{11}, {23}}));
  EXPECT_THAT(Layout<1>(cpus({"cpu@0.1", "cpu@0.2", "cpu@0.7"}), {Index{10} << 32}).boxes()[1].begin,
              ElementsAre(::testing::AllOf(::testing::Ge((Index{1} << 32) - 1), ::testing::Le(Index{1} << 32))));
  EXPECT_THAT(
      Layout<2>(cpus({"cpu", "cpu", "cpu", "cpu@3"}), {8, 12}, {0, 1}).boxes(),
      ElementsAre(Box<2>{{0, 0}, {4, 4}}, Box<2>{{4, 0}, {8, 4}}, Box<2>{{0, 4}, {2, 12}}, Box<2>{{2, 4}, {8, 12}}));
}

TEST(GridLayout, RefusesInvalidArguments) {
  const Machine machine = cpus({"cpu"});
  const Layout<2> layout(machine, {4, 4});
  EXPECT_THAT([&] { Layout<2>(machine, {4, -1}); }, throws<InvalidArgument>("4 x -1"));
  EXPECT_THAT([&] { Layout<2>(machine, {Index{1} << 40, Index{1} << 40}); }, throws<InvalidArgument>("2^56"));
  EXPECT_THAT([&] { Layout<2>(machine, {4, 4}, {2}); }, throws<InvalidArgument>("no axis 2"));
  EXPECT_THAT([&] { layout.aligned({4, 4}, {{{0}, {0}}}); }, throws<InvalidArgument>("two axes follow axis 0"));
  EXPECT_THAT([&] { layout.aligned({4, 4}, {{{0, 0}, {1}}}); }, throws<InvalidArgument>("stride 0"));
  EXPECT_THAT(([&] { Array<int, 2>(layout, {{-1, 0}}); }), throws<InvalidArgument>("-1 wide"));
  EXPECT_THAT([&] { machine.weighted(std::vector{0.0}); }, throws<InvalidArgument>("no device has a weight"));
  EXPECT_THAT([&] { Machine({.rank_weights = {1, 2}}); }, throws<InvalidArgument>("2 rank weights for 1 rank"));
}

TEST(GridInAKernel, AllocatesArraysInScratchAndFreesThem) {
  const auto sum_twice = [](Team& team) {
    const Layout<1> layout(Machine(team), {1000});
    for (int round = 0; round < 2; ++round) {
      const Array<Index, 1> numbers(layout);
      Index sum = 0;
      Loop(layout).run([](Index i, auto out, auto total) { total.take(out(i) += i); }, write(numbers), grid::sum(sum));
      EXPECT_EQ(sum, 999 * 1000 / 2);
    }
  };
  const Device device = open("cpu", {.threads = 2});
  const auto with_scratch = [&](std::size_t bytes, std::size_t bytes_per_thread) {
    return device.submit(closure(sum_twice, {1, 2, bytes, bytes_per_thread}).threads(2));
  };
  EXPECT_NO_THROW(with_scratch(8000, 64).wait());
  EXPECT_THAT(waiting_for(with_scratch(7999, 64)), throws<OutOfMemory>("is 7999, and must be at least 8000"));
  EXPECT_THAT(waiting_for(with_scratch(8000, 0)), throws<OutOfMemory>("scratch_bytes_per_thread is 0"));
}

TEST(GridInAKernel, TwoMachinesShareTheScratch) {
  const auto fill_two = [](Team& team) {
    const auto filled = [&](int value) {
      Array<int, 1> array(Layout<1>(Machine(team), {1}));
      array.write(array.box(), std::array{value});
      return array;
    };
    const std::array arrays{filled(1), filled(2)};
    EXPECT_THAT(arrays[0].read(), ElementsAre(1));
    EXPECT_THAT(arrays[1].read(), ElementsAre(2));
  };
  open().submit(closure(fill_two, {.scratch_bytes = 1024})).wait();
}

TEST(GridLoop, RefusesArraysThatAreNotAligned) {
  const Machine machine = cpus({"cpu", "cpu"});
  const Layout<2> rows(machine, {4, 4});
  const auto run_on = [&](const auto& argument) {
    return [&rows, argument] { Loop(rows).run([](auto...) {}, argument); };
  };
  const Array<int, 2> everywhere(Layout<2>(machine, {4, 4}, grid::replicated));
  EXPECT_NO_THROW(run_on(read(everywhere))());
  EXPECT_NO_THROW(run_on(write(Array<int, 2>(Layout<2>(machine, {4, 4}))))());
  EXPECT_THAT(run_on(write(everywhere)), throws<InvalidArgument>("argument 1 is replicated and written"));
  EXPECT_THAT(run_on(read(Array<int, 2>(Layout<2>(machine, {4, 4}, {1})))), throws<InvalidArgument>("split otherwise"));
  EXPECT_THAT(run_on(read(Array<int, 2>(Layout<2>(cpus({"cpu"}), {4, 4})))),
              throws<InvalidArgument>("another machine"));
  EXPECT_THAT([&] { Loop(rows, rows.box().inner(-1)).run([](auto...) {}); }, throws<InvalidArgument>("reaches beyond"));
}

TEST(GridLoop, RefusesSplitsThatBreakItsDependences) {
  const Array<Word, 3> array(Layout<3>(cpus({"cpu", "cpu", "cpu", "cpu"}), {4, 4, 4}, {0, 2}));
  EXPECT_THAT([&] { sweep_fronts(Loop(array.layout()), array); }, throws<InvalidArgument>("axis 2 must stay uncut"));
  EXPECT_THAT([&] { sweep_lines(0, array.box(), array); }, throws<InvalidArgument>("must cut no other axis"));
  const auto recurring = [&] { Loop(array.layout()).across({grid::Order::up}).run([](auto...) {}, write(array)); };
  EXPECT_THAT(recurring, throws<InvalidArgument>("argument 1 needs shadows along each split axis"));
  EXPECT_NO_THROW(sweep_lines(1, array.box(), array));
}

TEST(GridLines, SolveTridiagonalRowsThatAreCut) {
  const Layout<2> layout(cpus({"cpu", "cpu"}), {2, 3}, {1});
  const Array<double, 2> right(layout);
  right.write(right.box(), std::vector<double>{2, 4, 10, 4, -1, 0});
  const auto eliminate = [](auto i, auto j, auto kept, auto b) {
    kept(0, 1) = 1 / (4 - kept(-1, 1));
    kept(0, 0) = (b(i, j) + kept(-1, 0)) * kept(0, 1);
  };
  const auto substitute = [](auto i, auto j, auto kept, auto b) { b(i, j) = kept(0, 0) += kept(0, 1) * kept(1, 0); };
  grid::Lines<2, 1, double, 2>(layout, layout.box()).run(eliminate, substitute, write(right));
  EXPECT_THAT(right.read(), ::testing::Pointwise(::testing::DoubleNear(1e-15), std::vector<double>{1, 2, 3, 1, 0, 0}));
}

TEST(GridLines, CheckingFindsADependenceBetweenThem) {
  const Machine machine = cpus({"cpu"});
  machine.erased()->checks_every_loop = true;
  const Array<double, 3> array(Layout<3>(machine, {4, 4, 4}), {{1}});
  const auto from_below = [](auto k, auto j, auto i, auto /*kept*/, auto x) { x(k, j, i) = x(k - 1, j, i) + 1; };
  const grid::Lines<3, 1, double, 1> lines(array.layout(), array.box().inner());
  EXPECT_THAT(
      [&] {
        lines.run(
            from_below, [](auto...) {}, write(array));
      },
      throws<TaskFailed>("element (2, 1, 1)"));
}

TEST(GridLoop, IndicesExceed32Bits) {
  const Layout<1> layout(cpus({"cpu", "cpu"}), {Index{1} << 40});
  Index greatest = 0;
  grid::Point<1> where{};
  const Index middle = Index{1} << 39;
  Loop(layout, {{middle - 500}, {middle + 500}})
      .run([](Index i, auto maximum) { maximum.take(i); }, grid::max(greatest, where));
  EXPECT_EQ(greatest, middle + 499);
  EXPECT_EQ(where[0], middle + 499);
}

/// Runs checked loops on an 8 x 8 array that is split between four devices.
class GridCheck : public ::testing::Test {
 protected:
  template <class Body>
  auto running(const Body& body) {
    return [this, body] { Loop(layout, layout.box().inner()).checked().run(body, write(array)); };
  }

  Layout<2> layout{cpus({"cpu", "cpu", "cpu", "cpu"}), {8, 8}, {0, 1}};
  Array<double, 2> array{layout, {{1, 1}}};
};

TEST_F(GridCheck, NamesTheFirstElementOfAHiddenDependence) {
  EXPECT_THAT(running([](Index i, Index j, auto u) { u(i, j) = u(i - 1, j) + 1; }),
              throws<TaskFailed>("element (2, 1) of argument 1 is 2, but 1 when the loop runs serially"));
}

TEST_F(GridCheck, NamesAShadowThatIsStaleOrMissing) {
  const auto reaching = [this](Index down, Index right) {
    return running([=](Index i, Index j, auto u) { u(i + down, j + right); });
  };
  array.write({{4, 2}, {5, 3}}, std::vector{2.5});
  EXPECT_THAT(reaching(1, 0), throws<TaskFailed>("point (3, 2) reaches element (4, 2)", "is 2.5 but 0 in the shadow"));
  array.renew_shadows();
  EXPECT_NO_THROW(reaching(1, 0)());
  EXPECT_THAT(reaching(1, 1), throws<TaskFailed>("point (3, 3) reaches element (4, 4)", "corner"));
  EXPECT_THAT(reaching(0, 2), throws<TaskFailed>("point (6, 6) reaches element (6, 8)", "beyond the array"));
  EXPECT_THAT(reaching(-2, 0), throws<TaskFailed>("element (4, 6)", "than the shadows are wide"));
}

TEST(GridLoop, MistakesShowOnOneDeviceToo) {
  const Machine machine = cpus({"cpu"});
  const Layout<2> layout(machine, {8, 8}, {0, 1});
  const Array<double, 2> array(layout, {{1, 1}, true});
  const Loop loop = Loop(layout, layout.box().inner()).checked();
  const auto from_above = [](Index i, Index j, auto u) { u(i, j) = u(i - 1, j) + 1; };
  const auto from_above_right = [](Index i, Index j, auto u) { u(i, j) = u(i - 1, j + 1); };
  EXPECT_THAT([&] { loop.run(from_above, write(array)); }, throws<TaskFailed>("say so with `across`"));
  EXPECT_THAT(
      [&] {
        loop.across({grid::Order::up, grid::Order::up}).run(from_above_right, write(array));
      },
      throws<TaskFailed>("behind it on one axis and ahead"));
  EXPECT_THAT(
      [&] {
        loop.run(from_above, write(Array<double, 2>(Layout<2>(machine, {2, 2}))));
      },
      throws<InvalidArgument>("split otherwise"));
}

TEST(GridWeights, FollowWhatIsMeasuredOnEachDeviceAlone) {
  const Machine machine = cpus({"cpu@9", "cpu"});
  const Machine measured = machine.measured([&](const Machine& alone) {
    return alone.devices().size() == 1 && alone.devices()[0].erased() == machine.devices()[0].erased() ? 1 : 3;
  });
  EXPECT_THAT(std::vector(measured.shares().begin(), measured.shares().end()), ElementsAre(0.25, 0.75));
}

TEST(GridOnServer, HoldsPartsAndExchangesShadows) {
  DeviceOptions options{.threads = 1};
  grid::register_kernels(options.kernels);
  const PrivateServer server("unix", open("cpu", options));
  const Machine machine(Pool({{server.connect()}, {open("cpu", options)}, {server.connect()}}));
  const Layout<3> layout(machine, {5, 6, 7}, {1, 2});
  const Array<Word, 3> from(layout, {{1, 1, 1}, true, {true, true, true}});
  const Array<Word, 3> to(layout);
  std::vector<Word> values(layout.box().size());
  std::iota(values.begin(), values.end(), 1);
  from.write(from.box(), values);
  from.renew_shadows();
  EXPECT_THAT([&] { hash_neighbourhoods(Loop(layout), from, to); }, throws<InvalidArgument>("cannot be sent to unix:"));
  hash_neighbourhoods(Loop(layout).only_on(DeviceKind::cpu).checked(), from, to);
  EXPECT_EQ(to.read().back(), hash_neighbourhood(PeriodicView<Word>{&values, layout.box().end}, 4, 5, 6));
}

TEST(GridOnServer, RefusesBoxesBeyondTheBuffers) {
  using grid::detail::BoxCopy;
  const Device device = cpus({"cpu"}).devices()[0];
  const Buffer<std::byte> bytes = device.allocate<std::byte>(64);
  const auto copying = [&](const BoxCopy& box) {
    return [=] { device.run(grid::detail::copy_kernel(std::vector{box}, bytes, device.allocate<std::byte>(64))); };
  };
  constexpr std::uint64_t huge = std::uint64_t{1} << 63;
  EXPECT_NO_THROW(copying({{1, 2, 4}, 8, {0, {0, 32, 8}}, {0, {0, 8, 16}}})());
  for (const BoxCopy& box :
       {BoxCopy{{1, 1, 1}, 65}, BoxCopy{{1, 1, 1}, 8, {57}}, BoxCopy{{1, 1, 1}, 8, {}, {~std::uint64_t{3}}},
        BoxCopy{{3, 1, 1}, 1, {0, {huge}}}, BoxCopy{{huge, 2, 1}, 1}, BoxCopy{{0, 1, 1}, 1}}) {
    EXPECT_THAT(copying(box), throws<InvalidArgument>("box"));
  }
}

}  // namespace
}  // namespace yoke::testing
