#pragma once

#include <array>
#include <cstdint>
#include <mutex>

namespace yoke::heat::kernels {

/// The parameters of the temporal blocking that tiling.hpp describes.
struct Blocking {
  std::int64_t pass_steps;   ///< The number of time steps in one pass over memory.
  std::int64_t front_bytes;  ///< The cache budget for the planes of one tile that the wavefront is working on.
};

/// Chooses between two blockings by timing them: a few steps per pass in a core's L2, or many in the shared cache.
///
/// The faster one depends on the processor and on the length of a row. So the first large passes try both, and all
/// later ones use the faster. The choice does not affect the results.
class BlockingTuner {
 public:
  /// Returns the process-wide tuner for rows of about this length, on one core or on a team.
  static BlockingTuner& of(std::int64_t row_bytes, bool in_team);
  static Blocking blocking(std::size_t choice);

  /// Returns the choice for the next pass, whose time should then go to `report`.
  std::size_t choose();
  void report(std::size_t choice, double seconds, double cells);

 private:
  struct Trial {
    unsigned runs = 0;
    double cells_per_second = 0;
  };

  std::mutex mutex_;
  std::array<Trial, 2> trials_;
};

}  // namespace yoke::heat::kernels
