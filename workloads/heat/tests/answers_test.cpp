// Tests the solver against published values and analytic solutions, and tests its messages for invalid problems.

#include <numbers>

#include "support/matchers.hpp"
#include "support/process.hpp"
#include "tests/runs.hpp"

namespace yoke::heat::testing {
namespace {

using yoke::testing::throws;
constexpr Size unsymmetric{40, 24, 20};
constexpr double pi = std::numbers::pi;

Faces all_faces(const Face& face) { return {face, face, face, face, face, face}; }

Problem contour(int number, const Size& size, Precision precision = Precision::full) {
  Problem problem{size, precision};
  problem.set_contour(number);
  return problem;
}

TEST(HeatAnswers, StaleHalosGiveTheReferenceField) {
  struct Row {
    std::int64_t every;
    std::array<double, 4> values;
    Deviation percent;
  };
  const std::array<Row, 5> rows{{
      {1, {50.905778473483, 43.337615293581, 31.973424958466, 33.026786405987}, {0, 0}},
      {2, {50.833123308237, 43.337524938832, 31.841906399793, 32.687279640198}, {1.09730143, 1.86631225}},
      {5, {50.607855656876, 43.337253788290, 31.423394903102, 31.648235380339}, {4.49546700, 7.49230325}},
      {10, {50.220927882146, 43.336817275076, 30.668951665271, 29.965853733755}, {10.12423123, 16.43247584}},
      {Schedule::never,
       {46.359327617024, 43.334049388139, 23.838220645979, 22.811867183933},
       {48.85619930, 81.67453867}},
  }};
  const grid::Machine machine = slabs(2);
  for (const Precision precision : {Precision::full, Precision::single}) {
    const Problem problem = contour(4, unsymmetric, precision);
    const double tolerance = precision == Precision::full ? 1e-11 : 1e-5;
    Solver exact(machine, problem);
    exact.advance(100);
    for (std::size_t run = 0; run < 3 * rows.size(); ++run) {
      SCOPED_TRACE(run);
      const Row& row = rows[run / 3];
      Solver stale(machine, problem, {static_cast<Strategy>(run % 3), Halo::stale, row.every});
      stale.advance(37);
      stale.advance(63);
      const Cells u(stale);
      const std::array found{stale.survey().mean, u(1, 1, 1), u(5, 7, 9), u(20, 12, 10)};
      for (std::size_t index = 0; index < found.size(); ++index)
        EXPECT_NEAR(found[index] / row.values[index], 1, tolerance);
      EXPECT_NEAR(stale.deviation_from(exact).owned, row.percent.owned, 1e-8 + 100 * tolerance);
      EXPECT_NEAR(stale.deviation_from(exact).ghost, row.percent.ghost, 1e-8 + 100 * tolerance);
    }
  }
}

TEST(HeatAnswers, ErrorsOfThePapersContour) {
  if (yoke::testing::address_sanitizer) GTEST_SKIP() << "too slow under a sanitizer";
  const grid::Machine machine = slabs(2);
  const Problem problem{.size = {128, 128, 96}};
  Solver exact(machine, problem);
  Solver stale(machine, problem, {.halo = Halo::stale, .exchange_every = 10});
  exact.advance(1000);
  stale.advance(1000);
  EXPECT_NEAR(stale.deviation_from(exact).ghost, 6.7508, 1e-3);
  EXPECT_NEAR(stale.deviation_from(exact).owned, 5.7412, 1e-3);
}

TEST(HeatAnswers, SineModeDecaysByItsEigenvalue) {
  struct Mode {
    double p, q, r, decay;
  };
  for (const Mode& mode : {Mode{1, 1, 1, 0.443511837267548}, Mode{3, 2, 1, 0.038975487740991}}) {
    const auto scaled = [mode](double factor) {
      return field_of(unsymmetric, [=](double x, double y, double z) {
        return factor * std::sin(mode.p * pi * x / 39) * std::sin(mode.q * pi * y / 23) *
               std::sin(mode.r * pi * z / 19);
      });
    };
    Problem problem{.size = unsymmetric, .initial = scaled(1), .faces = all_faces({.temperature = 0})};
    EXPECT_LT(solved(slabs(3), problem, 100).max_difference_from(Cells(*scaled(mode.decay))), 2e-14);
    problem.precision = Precision::single;
    EXPECT_LT(solved(slabs(3), problem, 100).max_difference_from(Cells(*scaled(mode.decay))), 4e-6);
  }
}

TEST(HeatAnswers, PeriodicAndInsulatedModesDecayByTheirEigenvalues) {
  const Physics physics{.diffusivity = 2, .spacing = {0.5, 0.4, 0.3}, .time_step = 0.01};
  for (int insulated = 0; insulated < 8; ++insulated) {
    Problem problem{.size = unsymmetric};
    std::array<double, 3> waves{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const bool is_insulated = (insulated >> axis & 1) == 1;
      problem.faces[2 * axis] =
          problem.faces[2 * axis + 1] = {is_insulated ? Face::Kind::insulated : Face::Kind::periodic};
      waves[axis] = (is_insulated ? 1 : 2) * pi / std::array{38, 22, 18}[axis];
    }
    const auto scaled = [=](double factor) {
      return field_of(unsymmetric, [=](double x, double y, double z) {
        return factor * std::cos(waves[0] * (x - 0.5)) * std::cos(waves[1] * (y - 0.5)) *
               std::cos(waves[2] * (z - 0.5));
      });
    };
    problem.initial = scaled(1);
    const std::array cosines{std::cos(waves[0]), std::cos(waves[1]), std::cos(waves[2])};
    const double eleven = 0.19 + 0.18 * (cosines[0] + cosines[1] + cosines[2]) + 0.27 * cosines[0] * cosines[1];
    EXPECT_LT(solved(slabs(2), problem, 50).max_difference_from(Cells(*scaled(std::pow(eleven, 50)))), 2e-14)
        << insulated;
    double seven = 1;
    for (std::size_t axis = 0; axis < 3; ++axis)
      seven -= 0.04 / std::pow(physics.spacing[axis], 2) * (1 - cosines[axis]);
    problem.physics = physics;
    EXPECT_LT(solved(slabs(1), problem, 50).max_difference_from(Cells(*scaled(std::pow(seven, 50)))), 2e-14)
        << insulated;
  }
}

TEST(HeatAnswers, ClosedBoxKeepsItsHeatAndGainsThatOfItsSources) {
  const Size size{19, 12, 14};
  for (int number = 0; number < 12; ++number) {
    Problem problem = assorted_problem(size, number);
    problem.faces = all_faces({number < 6 ? Face::Kind::insulated : Face::Kind::periodic});
    const double gain = problem.source ? Solver(slabs(1), {.size = size, .initial = problem.source}).survey().mean : 0;
    Solver solver(slabs(3), problem);
    const double expected = solver.survey().mean + 200 * solver.time_step() * gain;
    solver.advance(200);
    EXPECT_NEAR(solver.survey().mean / expected, 1, tolerance_of(problem)) << number;
    EXPECT_GT(solver.survey().change, 0);
  }
}

TEST(HeatAnswers, TwoLayersReachTheProfileOfResistancesInSeries) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Size size{axis == 0 ? 20 : 4, axis == 1 ? 20 : 4, axis == 2 ? 20 : 4};
    const auto along = [&](double (*profile)(double)) {
      return field_of(size, [=](double x, double y, double z) { return profile(std::array{x, y, z}[axis]); });
    };
    Problem problem{.size = size,
                    .physics = Physics{.conductivity = along([](double at) { return at < 8 ? 1.0 : 4.0; })},
                    .faces = all_faces({Face::Kind::insulated})};
    problem.faces[2 * axis] = {.temperature = 100};
    problem.faces[2 * axis + 1] = {.temperature = 0};
    // The layers meet at 7.5, and end at 0 and 19.
    const auto expected = along(
        [](double at) { return 100 - 100 * (std::min(at, 7.5) + std::max(at - 7.5, 0.0) / 4) / (7.5 + 11.5 / 4); });
    EXPECT_LT(solved(slabs(2), problem, 20'000, {.exchange_every = 20}).max_difference_from(Cells(*expected)), 1e-9)
        << axis;
  }
}

TEST(HeatAnswers, WallWithoutConductivityLetsNothingThrough) {
  const Size size{30, 5, 5};
  Problem problem{
      .size = size,
      .physics = Physics{.conductivity = field_of(size, [](auto x, auto, auto) { return x / 2 == 5 ? 0 : 1; })},
      .initial = 0.0,
      .faces = all_faces({Face::Kind::insulated})};
  problem.faces[0] = {.temperature = 100};
  const Cells u = solved(slabs(1), problem, 500);
  EXPECT_GT(u(9, 2, 2), 50);
  EXPECT_EQ(u(10, 2, 2) + u(11, 2, 2) + u(12, 2, 2), 0);
}

TEST(HeatAnswers, FaceThatKeepsItsCellsWinsAnEdgeToo) {
  const Cells u =
      solved(slabs(1),
             {.size = {4, 4, 4}, .initial = 1.0, .faces = {Face{}, {}, {.temperature = 7}, {}, {.temperature = 9}}}, 0);
  EXPECT_THAT((std::array{u(0, 0, 0), u(1, 0, 0), u(1, 1, 0), u(1, 3, 0)}), ::testing::ElementsAre(1, 7, 9, 1));
}

TEST(HeatRefusal, UnstableStepComesWithTheLimit) {
  Problem problem{.size = {5, 5, 5}, .physics = Physics{.diffusivity = 2, .spacing = {1, 1, 0.5}, .time_step = 0.05}};
  const auto starting = [&] { Solver(slabs(1), problem); };
  EXPECT_THAT(starting, throws<InvalidArgument>("0.05 is unstable", "is 0.04166666667"));
  problem.physics->time_step = 0.04166666667;
  EXPECT_NO_THROW(starting());
  problem.physics->conductivity = field_of(problem.size, [](auto x, auto y, auto) { return x + y == 0 ? 1000 : 1; });
  EXPECT_NO_THROW(starting());  // no heat flows through the grid's edges
  problem.physics->conductivity = field_of(problem.size, [](auto, auto, auto z) { return z == 3 ? 10 : 1; });
  EXPECT_THAT(starting, throws<InvalidArgument>("conductivity", "is 0.004166666667"));
}

TEST(HeatRefusal, GridTooLargeComesWithTheBytesNeeded) {
  EXPECT_THAT(
      [] {
        Solver(slabs(2), {.size = {100'000, 100'000, 100'000}});
      },
      throws<OutOfMemory>("16000000000000000 bytes"));
  EXPECT_THAT(
      [] {
        Solver(slabs(1), {.size = {INT64_MAX, INT64_MAX, INT64_MAX}});
      },
      throws<OutOfMemory>("needs 1255420347077336"));
  grid::MachineOptions options{.devices = {"cpu", "cpu@9"}, .device = {.memory_bytes = 1 << 20}};
  register_kernels(options.device.kernels);
  EXPECT_THAT(
      [&] {
        Solver(grid::Machine(options), {.size = {40, 40, 50}});
      },
      throws<OutOfMemory>("1280000 bytes", "less weight"));
}

TEST(HeatRefusal, InconsistentProblemNamesTheCause) {
  const auto starting = [](const Problem& problem, const Schedule& schedule = {}) {
    return [=] { Solver(slabs(2), problem, schedule); };
  };
  const Size size{4, 5, 6};
  const auto with = [&](double odd) {
    return field_of(size, [=](auto x, auto y, auto z) { return x == 1 && y == 2 && z == 3 ? odd : 1; });
  };
  EXPECT_THAT(starting({.size = {4, 2, 4}}), throws<InvalidArgument>("4x2x4", "at least 3"));
  EXPECT_THAT(starting({.size = size, .faces = {Face{}, {}, {Face::Kind::periodic}}}),
              throws<InvalidArgument>("only one y face"));
  EXPECT_THAT(starting({.size = size}, {.exchange_every = Schedule::never}), throws<InvalidArgument>("only stale"));
  EXPECT_THAT(starting({.size = {6, 5, 4}, .source = with(1)}), throws<BadInput>("shape (6, 5, 4)", "needs (4, 5, 6)"));
  EXPECT_THAT(starting({.size = size, .initial = with(NAN)}), throws<BadInput>("nan at [3, 2, 1]"));
  EXPECT_THAT(starting({.size = size, .precision = Precision::single, .source = with(1e39)}),
              throws<BadInput>("1e+39 at [3, 2, 1]"));
  EXPECT_THAT(starting({.size = size, .physics = Physics{.conductivity = with(-1)}}),
              throws<BadInput>("must not be negative"));
}

}  // namespace
}  // namespace yoke::heat::testing
