#pragma once

#include <array>
#include <cstdint>
#include <mutex>

namespace yoke::heat::kernels {

struct Blocking {
  std::int64_t pass_steps;
  std::int64_t front_bytes;  ///< Of a tile's planes under the front.
};

/// Whether few steps in a core's own cache beat many in the shared one depends on the processor and on a row's length.
/// So the first large passes try each, and the rest take the fastest. The choice changes no bit.
class BlockingTuner {
 public:
  /// Those of rows of about this length, in this process.
  static BlockingTuner& of(std::int64_t row_bytes, bool in_team);
  static Blocking blocking(std::size_t choice);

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
