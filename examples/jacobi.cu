// Solves Laplace's equation on a square with one hot edge. YOKE_DEVICES and mpirun choose where it runs.

#include <cmath>
#include <cstdio>
#include <yoke/grid.hpp>

int main() try {
  using namespace yoke::grid;
  const Machine machine;
  const Layout<2> layout(machine, {33, 33}, {0, 1});
  Array<double, 2> now(layout, {.width = {1, 1}});
  Array<double, 2> next(layout, {.width = {1, 1}});
  const Loop edge(layout, layout.box().with(0, 0, 1));
  const Loop interior(layout, layout.box().inner());

  edge.run(YOKE_BODY((auto i, auto j, auto u, auto v) { u(i, j) = v(i, j) = 100; }), write(now), write(next));
  const auto relax = YOKE_BODY((auto i, auto j, auto u, auto v, auto largest) {
    v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
    largest.take(std::fabs(v(i, j) - u(i, j)));
  });
  for (double change = 1; change > 1e-3; std::swap(now, next)) {
    change = 0;
    now.renew_shadows();
    interior.run(relax, read(now), write(next), max(change));
  }

  const double centre = now.read({{16, 16}, {17, 17}})[0];
  if (machine.rank() == 0) std::printf("the centre is at %.0f degrees\n", centre);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
