#pragma once

#include <optional>
#include <string>

#include "yoke/solvate/molecule.hpp"

namespace yoke::bench {

/// Runs one state of a hydration run in GROMACS, with the same force field, cutoff, time step and output.
class Gromacs {
 public:
  struct Run {
    double nanoseconds_per_day = 0;  ///< By its own clock, without the start.
    double potential_energy = 0;     ///< The mean, in kcal/mol.
  };

  /// Looks in build/gromacs, and then on the PATH.
  static std::optional<Gromacs> find();

  /// Returns its version and its instruction set.
  std::string version() const;
  /// Writes the input files, and compiles them.
  void prepare(const solvate::Molecule& molecule, const solvate::Coordinates& box, double edge, std::size_t state,
               double nanoseconds) const;
  Run run() const;

 private:
  explicit Gromacs(std::string program) : program_(std::move(program)) {}

  std::string program_;
};

}  // namespace yoke::bench
