#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/machine_flags.hpp"
#include "yoke/heat/files.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::cli {

/// The options of `yoke heat` that say what to solve.
struct ProblemFlags {
  void add_to(CLI::App& command);
  /// Throws `UsageError` if the options contradict each other.
  void check() const;

  /// Builds the problem, and opens its input files.
  heat::Problem problem() const;
  /// Returns the paths of the initial field, the conductivity, the source and the checkpoint. An unused one is empty.
  std::vector<std::string> paths() const;

  std::optional<heat::Size> size;
  std::optional<int> stencil;
  Precision precision = Precision::full;
  int contour = 0;
  std::string initial;
  std::optional<heat::Faces> faces;
  std::optional<double> diffusivity;
  std::optional<std::array<double, 3>> spacing;
  std::optional<double> time_step;
  std::string conductivity;
  std::string source;
  std::string restart;

 private:
  bool is_physical() const { return diffusivity || spacing || time_step || !conductivity.empty(); }
};

/// All the options of `yoke heat`.
struct HeatFlags {
  void add_to(CLI::App& command);
  /// Throws `UsageError` if the options contradict each other.
  void check() const;

  ProblemFlags problem;
  heat::Schedule schedule;
  bool reports_error = false;

  std::optional<std::int64_t> steps;
  std::optional<std::int64_t> last_step;
  std::optional<double> tolerance;
  std::int64_t check_every = 100;

  std::vector<std::string> outputs;
  std::optional<heat::Slice> slice;
  std::int64_t snapshot_every = 0;
  std::string checkpoint;
  std::int64_t checkpoint_every = 0;
  bool overwrites = false;
  bool json = false;
  bool quiet = false;
  MachineFlags machine;
};

}  // namespace yoke::cli
