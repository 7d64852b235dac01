#pragma once

#include <optional>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "jobs/places.hpp"
#include "jobs/targets.hpp"
#include "jobs/task_window.hpp"

namespace yoke::align {

/// What the stages of one job share.
struct JobContext {
  const Setup& setup;
  const Targets* database;  ///< The database that the targets belong to, or null if they belong to none.
  Frames frames;
  ProgressTracker& progress;
  KnownPlaces& places;
  Checkpoint& checkpoint;
};

enum class Traceback : bool { no, yes };

/// Aligns a stream of pairs. It batches small pairs into tasks, and delivers the hits in the order of the pairs.
class PairStream {
 public:
  using Sink = std::function<void(Hit&&)>;

  PairStream(const JobContext& job, Traceback traceback, Sink sink);

  /// Queues a pair. The sink later gets `hit` with the best alignment within `region`, in any of `frames`. Without
  /// frames, it gets `hit` as it is. If the best is below `min_score`, the hit gets an empty alignment with `no_score`.
  void add(Hit&& hit, Frames frames, Region region, std::int32_t min_score);
  /// Submits the last batch, and waits until all hits are delivered.
  void finish();

 private:
  struct Pair {
    Hit hit;
    Frames frames;
    Region region;
    std::int32_t min_score;
    bool has_more_parts = false;  // the next pair is another part of the same region
    double skipped_cells = 0;
  };
  /// The pairs collected for the next task. Each has one query range and one target range for each pair of frames.
  struct Batch {
    TargetArguments targets;
    std::vector<Pair> pairs;
    std::vector<kernels::Code> query_codes;
    std::vector<kernels::SequenceRange> queries;
    std::vector<kernels::Threshold> thresholds;
    TaskWindow::Size size;
    std::size_t task_bytes = 0;
    bool is_full = false;
  };

  void add_part(Pair&& pair);
  bool continues_protein(const Hit& hit) const;
  void append(Pair&& pair);
  void close_batch();
  Batch take_batch();
  void submit_batch();
  /// Completes the batch's hits and passes them to the sink. Each call of `next()` must return the next alignment.
  template <class Next>
  void deliver(Batch& batch, Ambiguity ambiguity, Next next);
  /// Passes the best hit of a region's parts to the sink, once it has the last of them.
  void finish_part(Pair& pair);
  /// Converts the kernel's alignment of two encoded frames to positions in the sequences as they were given.
  void convert_positions(Pair& pair, Frame query_frame, Frame target_frame) const;

  const Setup& setup_;
  const Targets* database_;
  ProgressTracker& progress_;
  const KnownPlaces& places_;
  Traceback traceback_;
  Sink sink_;
  Batch batch_;
  std::optional<Hit> best_part_;
  // The ranges of the batch's last query and last target, for each of their frames.
  std::vector<kernels::SequenceRange> last_query_;
  std::vector<kernels::SequenceRange> last_target_;
  TaskWindow window_;
};

/// A part of a pair's matrix, and the lowest score in it that matters.
struct PairRegion {
  const Hit* pair;
  Region region;
  std::int32_t min_score = kernels::no_score;
};

/// Returns the best alignment within each region, in any of the job's frames. One that is too low has `no_score`.
std::vector<Alignment> align_regions(const JobContext& job, Traceback traceback, std::span<const PairRegion> regions);

}  // namespace yoke::align
