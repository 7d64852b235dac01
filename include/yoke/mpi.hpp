#pragma once

// For programs that call MPI themselves. They must use the MPI that yoke was built with. No other header needs `mpi.h`.

#include <mpi.h>

#include "yoke/grid/machine.hpp"

namespace yoke::grid {

/// Makes a `Machine` of the ranks of `communicator`. Every one of those ranks must call this.
///
/// The machine uses a duplicate of the communicator, and calls MPI only during calls to the grid API, so any MPI
/// threading level works. Destroy the machine and its arrays before `MPI_Finalize`.
inline Machine adopt(MPI_Comm communicator, const MachineOptions& options = {}) {
  return detail::adopt_communicator(MPI_Comm_c2f(communicator), options);
}

}  // namespace yoke::grid
