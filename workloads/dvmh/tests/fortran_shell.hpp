#pragma once

#include <fstream>

#include "mpirun.hpp"
#include "shell.hpp"

namespace yoke::testing {

/// A shell for compiling and running Fortran programs.
class FortranShell : public Shell {
 public:
  void write(const std::string& name, const std::string& text) const { std::ofstream(folder.path() / name) << text; }

  /// Returns a script that runs a command on ranks of this machine. Leaving out Open MPI's networks shortens its start.
  static std::string on_ranks(int ranks, const std::string& command) {
    return mpirun(ranks, "--mca pml ob1 --mca btl self,vader " + command);
  }
};

}  // namespace yoke::testing
