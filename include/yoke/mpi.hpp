#pragma once

// For programs that use MPI themselves. It must be the MPI that yoke was built with. No other header needs it.

#include <mpi.h>

#include "yoke/grid/machine.hpp"

namespace yoke::grid {

/// A machine of the ranks of `communicator`, all of which call this. It talks on a duplicate, and only within calls to
/// the grid, so any level of threading will do. Drop it and its arrays before `MPI_Finalize`.
inline Machine adopt(MPI_Comm communicator, const MachineOptions& options = {}) {
  return detail::adopt_communicator(MPI_Comm_c2f(communicator), options);
}

}  // namespace yoke::grid
