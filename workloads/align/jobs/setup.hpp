#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jobs/encoding.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align {

/// The devices, options and derived settings that all jobs of one `Aligner` share.
struct Setup {
  Setup(Pool chosen_devices, Options chosen_options);

  /// Returns the frames that a job must try, of pairs or else of a database.
  Frames frames(bool in_pairs) const;
  /// Sets the strand and the frames of an alignment of these two frames, and its scale and genetic code.
  void describe_frames(Alignment& alignment, Frame query_frame, Frame target_frame) const;
  /// Returns the number of cells in one pair of frames of sequences with so many letters.
  double cells(std::size_t query_letters, std::size_t target_letters) const;
  /// Returns a bound on the letters of `side` that an optimal local or infix alignment with `other_letters` can span.
  std::size_t max_span(Side side, std::size_t other_letters) const;
  /// Returns the whole matrix of a pair. A circular target goes on past its end for as long as an alignment can.
  Region whole_region(std::size_t query_letters, std::size_t target_letters) const;
  /// Returns the first argument of the kernels.
  const HostData<kernels::Model>& model_for(Ambiguity ambiguity) const {
    return models[static_cast<std::size_t>(ambiguity)];
  }
  void note(const std::string& text) const;
  /// Returns how many bytes a task with many sequences should carry, so that several tasks fit on a device at once.
  std::size_t batch_bytes() const;

  Pool devices;
  std::size_t threads = 0;       ///< The total over all devices.
  std::size_t memory_bytes = 0;  ///< That of the largest device. The pool gives the others only what fits.
  /// How many times larger a task should be than for one CPU core. A GPU needs large tasks, and any device may get any
  /// task, so one GPU in the pool enlarges all of them.
  std::size_t task_scale = 1;
  bool has_cpu = false;
  /// The number of pairs that a task needs to fill a device's SIMD lanes.
  std::size_t lanes = 0;
  Options options;  ///< With the cut-offs that are defaults filled in.
  Encoding encoding;
  std::optional<KarlinAltschul> statistics;      ///< Those of the scoring, whatever the mode.
  int highest_score = 0;                         ///< Of any pair of letters.
  std::vector<HostData<kernels::Model>> models;  ///< One for each `Ambiguity`.
};

}  // namespace yoke::align
