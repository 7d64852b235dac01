// This file is compiled twice, with and without vectorisation. `YOKE_RESIDUAL` names the function that it defines.

#include "npb/residual.hpp"

#include <cmath>

#include "kernels/exact.hpp"
#include "kernels/residual.hpp"

namespace yoke::bench {

BenchCase YOKE_RESIDUAL(std::int64_t n) {
  using grid::Index;
  const npb::NaturalOrdering ordering(n);
  const grid::Layout<3> layout(grid::Machine({.devices = {"cpu"}, .device = {.threads = 1}}),
                               {n, n, 5 * ordering.pitch});
  const grid::Array<double, 3> u(layout);
  const grid::Array<double, 3> r(layout);
  const grid::Array<double, 3> forcing(layout);
  const auto fill = [ordering](Index k, Index j, Index i, auto state, auto force) {
    const double h = 1 / static_cast<double>(ordering.n - 1);
    ordering.store(
        state, {k, j, i},
        npb::exact_solution({h * static_cast<double>(i), h * static_cast<double>(j), h * static_cast<double>(k)}));
    ordering.store(force, {k, j, i}, {});
  };
  grid::Loop(layout, {{}, {n, n, n}}).run(fill, write(u), write(forcing));
  const auto body = [ordering, differences = npb::Differences(n, 1)](Index k, Index j, Index i, auto residual,
                                                                     auto state, auto force) {
    ordering.store(residual, {k, j, i}, npb::residual_at(ordering, differences, state, force, {k, j, i}));
  };
  return {__func__, [=] {
            const int repeats = static_cast<int>(2'000'000 / (n * n * n)) + 1;
            const double seconds = seconds_of([&] {
              for (int repeat = 0; repeat < repeats; ++repeat) {
                grid::Loop(layout, ordering.interior())
                    .run(body, write(r).prefetched(), read(u).prefetched({.planes_ahead = 2}),
                         read(forcing).prefetched());
              }
              r.wait();
            });
            const double value = r.read({{2, 3, 4 + npb::RowStorage::margin}, {3, 4, 5 + npb::RowStorage::margin}})[0];
            return RunResult{seconds / repeats, {static_cast<std::int32_t>(std::lround(1e5 * value))}};
          }};
}

}  // namespace yoke::bench
