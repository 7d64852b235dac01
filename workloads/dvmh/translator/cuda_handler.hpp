#pragma once

#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// The CUDA source for the loops of one file. It builds on `yoke/dvmh/gpu.hpp`.
class CudaFile {
 public:
  /// Adds a loop's handler for GPUs, with the procedures that it calls. Throws `Obstacle` if the loop uses something
  /// that has no translation.
  ///
  /// On cores, those procedures reach variables of modules and COMMON by themselves. For a GPU they must be arguments,
  /// so this appends them to the loop's variables.
  void add(ParallelLoop& loop, const std::string& name, Analyses& analyses);

  /// Returns an empty string if no loop has been added.
  std::string text() const;

 private:
  std::string handlers_;
};

}  // namespace yoke::dvmh
