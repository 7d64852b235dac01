// Tests `grid::adopt` in a program that initialises MPI itself. The even and the odd ranks each make their own machine.
// Run it on three ranks.

#include <iostream>

#include "yoke/grid.hpp"
#include "yoke/mpi.hpp"

namespace {

/// Returns whether the rank weights split a layout as expected, and a reduction covers exactly the group's ranks.
bool works_on(MPI_Comm group, unsigned ranks) {
  using namespace yoke::grid;
  const Machine machine = adopt(
      group, {.devices = {"cpu", "cpu@3"}, .rank_weights = ranks == 2 ? std::vector{1.0, 4.0} : std::vector{1.0}});
  const Layout<1> layout(machine, {100});
  Index total = 0;
  Loop(layout).run([rank = machine.rank()](Index /*i*/, auto sum) { sum.take(rank + 1); }, sum(total));
  return machine.ranks() == ranks && total == (ranks == 2 ? 20 + 2 * 80 : 100) &&
         layout.boxes()[0].size() == (ranks == 2 ? 5 : 25);
}

}  // namespace

int main() try {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &group);
  const bool works = works_on(group, rank % 2 == 0 ? 2 : 1);
  MPI_Finalize();
  return works ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
